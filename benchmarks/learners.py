"""Quality and speed of C5.0 and RIPPER beside R's C50 and Weka's JRip, in one run.

    python benchmarks/learners.py REFERENCE [--rscript PATH] [--weka JAR] [--rows N]

REFERENCE holds data/SET.csv, with the class last, and folds/SET.csv. R needs the packages C50,
MASS, mlbench and modeldata, and Weka needs a JDK. The tables go to docs/learner-benchmarks.md.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import polars as pl
from machine import hardware
from pages import table
from sklearn.base import clone

from heldout.learners import C50Classifier, RipperClassifier

HERE = Path(__file__).resolve().parent
DRIVERS = HERE / "learner_peers"
# Each learner, and the argument that makes the peer's driver fit its counterpart.
LEARNERS = {
    "C5.0 tree": (C50Classifier(), "tree"),
    "C5.0 rules": (C50Classifier(rules=True), "rules"),
    "C5.0, 10 trials": (C50Classifier(trials=10), "boost"),
    "RIPPER": (RipperClassifier(), "jrip"),
}
TEST_ROWS = 20_000

# A job is a table whose last two columns are the class and the fold. Each fold from 0 up is held
# out in turn, and rows of fold -1 are only trained on. A result is accuracy, size and CPU seconds
# of fitting, each the mean over the folds.


def read(path):
    return pl.read_csv(path, infer_schema_length=None)


def reference_jobs(folder):
    for folds in sorted((folder / "folds").glob("*.csv")):
        yield folds.stem, read(folder / "data" / folds.name).hstack(read(folds))


def exported_jobs(group, options):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([options.rscript, DRIVERS / "export_sets.R", folder, group], check=True)
        return [(path.stem, read(path)) for path in sorted(Path(folder).glob("*.csv"))]


def synthetic_job(rows):
    """13 numeric and 6 categorical columns, 5% missing, and a noisy class that 11 of them tell."""
    random, n = np.random.default_rng(0), rows + TEST_ROWS
    effects = random.normal(0, 0.6, (4, 10))
    x = random.normal(size=(13, n))
    codes = [random.integers(0, levels, n) for levels in (3, 4, 6, 10, 2, 20)]
    signal = x[0] - 0.8 * x[1] + 0.7 * x[2] * x[3] + np.sin(2 * x[4]) + 0.5 * x[5] + 0.3 * x[6]
    signal += sum(effect[code] for effect, code in zip(effects, codes, strict=False))
    columns = [*x.round(3), *(np.char.add("v", code.astype(str)) for code in codes)]
    features = pl.DataFrame(
        pl.Series(f"x{i}", column).scatter(np.flatnonzero(random.random(n) < 0.05), None)
        for i, column in enumerate(columns)
    )
    return features.with_columns(
        y=np.where(signal + random.logistic(0, 0.7, n) > np.median(signal), "yes", "no"),
        fold=np.where(np.arange(n) < rows, -1, 0),
    )


def splits(job):
    X, y, folds = job[:, :-2], job[:, -2].to_numpy().astype(str), job[:, -1].to_numpy()
    for held in (folds == fold for fold in range(folds.max() + 1)):
        yield (X.filter(~held), y[~held]), (X.filter(held), y[held])


def run_ours(estimator, job):
    results = []
    for train, test in splits(job):
        start = time.process_time()
        model = clone(estimator).fit(*train)
        seconds = time.process_time() - start
        results.append((model.score(*test), model.size_, seconds))
    return np.mean(results, axis=0)


def run_peer(form, jobs, options):
    """One process for all the jobs, so that its start-up and warming are paid once."""
    if form == "jrip":
        command = ["java", "-XX:+UseSerialGC", "-cp", options.weka, DRIVERS / "JRipFolds.java"]
    else:
        command = [options.rscript, DRIVERS / "c50_folds.R", form]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.txt") for number in range(len(jobs))]
        for job, path in zip(jobs, paths, strict=True):
            write_arff(job, path) if form == "jrip" else job.write_csv(path)
        output = subprocess.check_output([*command, *paths], text=True)
    return np.loadtxt(output.splitlines(), ndmin=2)


def write_arff(job, path):
    """Categories become their ranks, which need no quoting."""
    job = job.with_columns(pl.col(pl.String, pl.Boolean).rank("dense"))
    with path.open("w") as file:
        print("@relation job", file=file)
        for number, column in enumerate(job):
            is_ranked = column.dtype == pl.UInt32
            levels = ",".join(map(str, column.drop_nulls().unique().sort()))
            print(f"@attribute x{number}", f"{{{levels}}}" if is_ranked else "numeric", file=file)
        print("@data", job.write_csv(include_header=False, null_value="?"), sep="\n", file=file)


def quality_tables(named_jobs, options):
    names, jobs = zip(*named_jobs, strict=True)
    summary, cells = [], []
    for learner, (estimator, form) in LEARNERS.items():
        run_ours(estimator, jobs[0])  # loads or compiles the kernels
        ours = np.array([run_ours(estimator, job) for job in jobs])
        peer = run_peer(form, jobs, options)
        gaps = 100 * (ours[:, 0] - peer[:, 0])
        summary.append(
            [
                learner,
                f"{gaps.mean():+.2f}",
                f"{gaps.min():+.1f} ({names[gaps.argmin()]})",
                f"{np.median(np.maximum(ours[:, 1], 1) / np.maximum(peer[:, 1], 1)):.2f}",
                f"{np.median(peer[:, 2] / ours[:, 2]):.1f}×",
            ]
        )
        cells.append(
            f"{100 * a[0]:.1f} ({a[1]:.0f}) / {100 * b[0]:.1f} ({b[1]:.0f})"
            for a, b in zip(ours, peer, strict=True)
        )
    header = ["Learner", "Mean gap", "Worst gap", "Median size ratio", "Median speed-up"]
    return (
        f"{table(header, summary)}\n\n{table(['Set', *LEARNERS], zip(names, *cells, strict=True))}"
    )


def speed_table(options):
    job, rows = synthetic_job(options.rows), []
    for learner, (estimator, form) in LEARNERS.items():
        ours = np.median([run_ours(estimator, job) for _ in range(3)], axis=0)
        (peer,) = run_peer(form, [job], options)
        rows.append(
            [
                learner,
                f"{ours[2]:.2f} / {peer[2]:.2f}",
                f"{peer[2] / ours[2]:.1f}×",
                f"{100 * ours[0]:.1f} / {100 * peer[0]:.1f}",
                f"{ours[1]:,.0f} / {peer[1]:,.0f}",
            ]
        )
    return table(["Learner", "Seconds", "Speed-up", "Accuracy (%)", "Size"], rows)


def peak_megabytes(estimator, job):
    train, _ = next(splits(job))
    tracemalloc.start()
    clone(estimator).fit(*train)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def growth_table(options):
    jobs, rows = [synthetic_job(options.rows), synthetic_job(10 * options.rows)], []
    for learner in ("C5.0 tree", "C5.0 rules", "RIPPER"):
        estimator, _ = LEARNERS[learner]
        small, large = np.median(
            [[run_ours(estimator, job)[2] for job in jobs] for _ in range(3)], axis=0
        )
        memory = " → ".join(f"{peak_megabytes(estimator, job):.0f}" for job in jobs)
        rows.append([learner, f"{small:.2f} → {large:.2f}", f"{large / small:.1f}×", memory])
    return table(["Learner", "Seconds", "Growth", "Peak memory (MB)"], rows)


def compile_table():
    script = """
import time, numpy as np
from heldout.learners import C50Classifier, RipperClassifier
X = np.random.default_rng(0).random((200, 3))
for model in C50Classifier(), C50Classifier(rules=True), RipperClassifier():
    start = time.process_time()
    model.fit(X, X[:, 0] > 0.6).predict(X)
    print(f"{time.process_time() - start:.1f}")
"""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    steps = ["C5.0 tree", "then C5.0 rules", "then RIPPER"]
    return table(["First fit of", "Seconds"], zip(steps, output.split(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--out", type=Path, default=HERE.parent / "docs" / "learner-benchmarks.md")
    options = parser.parse_args()
    page = (DRIVERS / "page.md").read_text(encoding="utf-8")
    page = page.format(
        hardware=hardware(),
        rows=options.rows,
        test_rows=TEST_ROWS,
        reference=quality_tables(reference_jobs(options.reference), options),
        further=quality_tables(exported_jobs("further", options), options),
        aside=quality_tables(exported_jobs("aside", options), options),
        speed=speed_table(options),
        growth=growth_table(options),
        compilation=compile_table(),
    )
    options.out.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
