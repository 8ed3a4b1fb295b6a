"""Subjects, copies and time are found from the values, and clean tables are left alone."""

import uuid

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from leak_study import worlds
from reading import severities
from reference import reference
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import KFold

import heldout
from heldout.intake import load_dataset
from heldout.intake.reading import Reading

RANDOM = np.random.default_rng(3)
SUBJECT = np.repeat(np.arange(40), 6)
VISIT = np.tile(np.arange(6), 40)
VALUES = RANDOM.normal(size=(40, 8))[SUBJECT] + RANDOM.normal(0, 0.1, (240, 8))
Y = RANDOM.permutation(40)[SUBJECT] % 2
TIGHT = worlds.table(VALUES, Y)
# Too loose to be seen as clusters, so only a column can tell the subjects.
LOOSE = worlds.table(VALUES + RANDOM.normal(0, 0.9, VALUES.shape), Y)
NAMES = [f"P{code}" for code in SUBJECT]
NAMED = LOOSE.with_columns(wer=pl.Series(NAMES))
WALKS = worlds.drifting(np.random.default_rng(0), 1)


def loaded(data, target="y", **options):
    return load_dataset(data, target, Reading(), **options)


def run(data, target="y", **options):
    return heldout.compare(data, target, "knn", metrics="auc", jobs=1, **options)


@pytest.mark.parametrize(
    "tag",
    [
        NAMES,
        SUBJECT + 1,
        RANDOM.integers(10**8, 10**9, 40)[SUBJECT],
        [str(10**20 + int(code)) for code in SUBJECT],
        [uuid.UUID(int=7919**9 * int(code + 1)).bytes for code in SUBJECT],
        [f"rec_P{code:02}_{visit}" for code, visit in zip(SUBJECT, VISIT, strict=True)],
        [f"{row:04}-K{code}.png" for row, code in enumerate(SUBJECT)],
        [f"P{code}V{visit}" for code, visit in zip(SUBJECT, VISIT, strict=True)],
        [f"site{s % 4}/p{s // 4}/{v}.wav" for s, v in zip(SUBJECT, VISIT, strict=True)],
        [f"P{s}_day{v // 3}_{v % 3}" for s, v in zip(SUBJECT, VISIT, strict=True)],
        100 * (SUBJECT + 11) + VISIT,
        np.random.default_rng(0).choice(9_000, 40, replace=False)[SUBJECT],
        [f"S{s:03}{v:02}" for s, v in zip(SUBJECT, VISIT, strict=True)],
        [
            f"{'abcdefgh'[s % 8]}{'aeiou'[s // 8]}_{'LRABCD'[v]}"
            for s, v in zip(SUBJECT, VISIT, strict=True)
        ],
        [None if visit else name for name, visit in zip(NAMES, VISIT, strict=True)],
    ],
)
def test_a_subject_is_found_however_it_is_written(tag):
    dataset = loaded(LOOSE.with_columns(wer=pl.Series(tag)))
    assert dataset.rows.group.tolist() == SUBJECT.tolist()


def test_a_found_subject_gives_what_naming_it_gives_and_reaches_no_learner():
    found, named = (run(NAMED, repeats=1, **more) for more in ({}, {"group": "wer"}))
    assert found.estimate("auc", "knn") == named.estimate("auc", "knn")
    assert "wer" not in loaded(NAMED.to_pandas()).original


def test_an_ignored_column_or_an_index_still_tells_the_subject():
    assert loaded(NAMED, ignore="wer").rows.group_name == "wer"
    assert loaded(NAMED.to_pandas().set_index("wer")).rows.group_name == "wer"


def test_a_subject_is_found_in_an_array_with_rows_dropped():
    matrix = np.column_stack([SUBJECT, LOOSE.drop("y").to_numpy()])
    dataset = loaded(matrix, np.where(VISIT == 5, np.nan, Y))
    assert dataset.rows.group.tolist() == SUBJECT[VISIT < 5].tolist()
    assert dataset.original.shape == (200, 8)


def test_keep_and_group_none_leave_the_subject_a_feature():
    data = TIGHT.with_columns(wer=pl.Series(NAMES))
    for dataset in (loaded(data, keep="wer"), load_dataset(data, "y", Reading(group="none"))):
        assert dataset.rows.group is None
        assert "wer" in dataset.features


def test_merged_cells_fill_their_rows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        book.add_worksheet("empty")
        sheet = book.add_worksheet("visits")
        sheet.write_row(1, 2, ["patient_id", "y", "x"])
        sheet.write_column(2, 4, VALUES[:, 0])
        for first in range(0, 240, 6):
            for column, value in ((2, NAMES[first]), (3, int(Y[first]))):
                sheet.merge_range(first + 2, column, first + 7, column, value)
    rows = loaded(tmp_path / "merged.xlsx").rows
    assert (rows.group.tolist(), rows.truth.tolist()) == (SUBJECT.tolist(), Y.tolist())


def test_near_copies_are_found_in_a_table_too_large_to_search_exactly():
    subject = np.arange(10_500) // 5
    values = RANDOM.normal(size=(2100, 12))[subject] + RANDOM.normal(0, 0.05, (10_500, 12))
    assert adjusted_rand_score(subject, loaded(values, subject % 2).rows.group) > 0.9


def test_near_copies_are_clustered_by_subject():
    assert adjusted_rand_score(SUBJECT, loaded(VALUES, Y).rows.group) > 0.95


@pytest.mark.parametrize("scheme", ["cv", "holdout", "train-validate-test", "loo", "bootstrap"])
def test_every_scheme_keeps_found_groups_together(scheme):
    options = {"repeats": 5} if scheme in ("holdout", "bootstrap") else {}
    found = run(TIGHT, scheme=scheme, **options)
    assert "shared_subjects" not in severities(found)
    assert found.predictions.rows.group_name == "near-copies"


@pytest.mark.parametrize(
    ("make", "strength"), [(worlds.oversampled, 6), (worlds.pasted, 1), (worlds.imputed, 0.1)]
)
def test_copies_flatter_no_learner(make, strength):
    data = make(np.random.default_rng(0), strength)
    closed, left = (run(data, repeats=1, **more) for more in ({}, {"group": "none"}))
    assert closed.estimate("auc", "knn").value < 0.6 < left.estimate("auc", "knn").value
    assert severities(left)["duplicate_rows"] == "warning"


def test_interpolated_rows_are_doubted_unless_only_trained_on():
    data = worlds.smote(np.random.default_rng(0), 4)
    assert severities(run(data, repeats=1))["interpolated_rows"] == "doubt"
    assert "interpolated_rows" not in severities(run(data, repeats=1, group="none"))
    fresh = worlds.table(RANDOM.normal(size=(60, data.width - 1)), np.arange(60) % 2)
    assert "doubt" not in severities(run(data, test=fresh)).values()


@pytest.mark.parametrize("data", [NAMED, TIGHT])
@pytest.mark.parametrize("fold", [VISIT % 3, SUBJECT % 3])
def test_given_splits_are_doubted_only_if_they_part_subjects(data, fold):
    is_parted = fold[0] != fold[1]
    for options in ({"fold_column": fold}, {"scheme": KFold(4, shuffle=bool(is_parted))}):
        assert ("shared_subjects" in severities(run(data, **options))) == is_parted
    external = run(data.filter(fold > 0), test=data.filter(fold == 0))
    assert ("shared_subjects" in severities(external)) == is_parted


def test_drift_makes_forward_chaining_the_default():
    found, asked = run(WALKS.sample(fraction=1, shuffle=True, seed=0)), run(WALKS, time="day")
    assert found.estimate("auc", "knn").value == pytest.approx(asked.estimate("auc", "knn").value)
    assert severities(found)["automatic_time"] == severities(found)["date"] == "note"
    assert "--time" not in next(each.message for each in found.findings if each.code == "date")
    mixed = run(WALKS, scheme="cv", repeats=1)
    assert mixed.predictions.design.kind == "cv"
    assert severities(mixed)["time_dependence"] == "warning"


def test_drift_is_doubted_where_it_cannot_be_chained():
    gap = WALKS.with_columns(WALKS["day"].clone().scatter(5, None))
    panel = WALKS.with_columns(customer_id=np.arange(600) % 20)
    for found in (run(gap, folds=3), run(panel, folds=3), run(WALKS, repeats=2)):
        assert severities(found)["time_dependence"] == "doubt"


def test_a_date_written_as_a_number_is_time_and_holds_no_subject():
    date = pl.col("day").str.replace_all("-", "").cast(int)
    dataset = loaded(WALKS.with_columns(date=date).drop("day"))
    assert (dataset.rows.group, dataset.dependence.time_order.name) == (None, "date")


def test_a_date_of_birth_is_no_drift():
    age = RANDOM.integers(7_000, 30_000, 1000)
    born = (np.datetime64("2020-01-01") - age).astype(str)
    data = {"age": age / 365.25, "born": born, "y": age / 10_000 + RANDOM.normal(size=1000)}
    assert loaded(data).dependence.time_order is None


def test_time_asks_before_a_detected_subject_takes_the_training_rows():
    data = LOOSE.with_columns(customer_id=SUBJECT, visit=VISIT)
    with pytest.raises(heldout.InputError, match=r"600 of the 600 earlier rows.*--group none"):
        run(data, time="visit")
    known = run(data, time="visit", group="none")
    assert known.predictions.design.training_rows == (40, 80, 120, 160, 200)


@pytest.mark.parametrize("make", worlds.CLEAN.values())
def test_simulated_clean_tables_are_left_alone(make):
    for seed in range(8):
        dataset = loaded(make(np.random.default_rng(seed)))
        assert dataset.rows.group is None
        assert dataset.dependence.time_order is None
        assert all(finding.severity != "doubt" for finding in dataset.findings)


@pytest.mark.parametrize(
    "name",
    [
        "concrete",
        "credit",
        "german_credit",
        "glass",
        "heart",
        "ionosphere",
        "remote_work",
        "sacramento",
        "titanic",
        "vehicle",
        "votes",
    ],
)
def test_reference_sets_are_left_alone_until_they_are_pasted_twice(name):
    data = pl.read_csv(reference(f"data/{name}.csv"), infer_schema_length=None)
    dataset = loaded(data, data.columns[-1])
    assert dataset.rows.group is None
    assert all(finding.severity != "doubt" for finding in dataset.findings)
    if name != "titanic":  # its rows are of 24 kinds, however many there are
        group = loaded(pl.concat([data, data]), data.columns[-1]).rows.group
        assert group[: data.height].tolist() == group[data.height :].tolist()


@pytest.mark.parametrize("name", ["heart", "credit", "german_credit", "sacramento"])
def test_a_tenth_of_the_rows_copied_is_found(name):
    data = pl.read_csv(reference(f"data/{name}.csv"), infer_schema_length=None)
    more = data.height // 10
    group = loaded(pl.concat([data, data.head(more)]), data.columns[-1]).rows.group
    assert group[:more].tolist() == group[data.height :].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_repeated_traits_tell_subjects_and_stay_features(seed):
    data = worlds.visits(np.random.default_rng(seed), 4)
    found = loaded(data)
    subject = data.select("x0", "x1", "x2").to_struct().rank("dense")
    assert adjusted_rand_score(found.rows.group, subject) == 1
    assert found.features.width == 6


def test_an_outcome_that_follows_the_season_has_no_subjects():
    random = np.random.default_rng(0)
    angle = np.arange(1_000) % 52 / 52 * 2 * np.pi
    values = np.column_stack([angle, np.sin(angle), np.cos(angle), random.normal(size=(1_000, 3))])
    y = np.sin(angle) + np.cos(angle) + random.normal(0, 0.2, 1_000)
    assert loaded(worlds.table(values, y)).rows.group is None


def test_among_copies_a_fine_measurement_is_no_subject():
    random = np.random.default_rng(0)
    rate = random.integers(100, 700, 400)
    once = worlds.table(random.normal(size=(400, 5)), random.integers(0, 2, 400), rate=rate)
    found = loaded(pl.concat([once] * 3))
    assert found.rows.group_name == "copies"
    assert "rate" in found.features.columns


@pytest.mark.parametrize("is_even", [True, False])
def test_a_category_that_decides_the_outcome_is_no_subject(is_even):
    random = np.random.default_rng(0)
    make = np.arange(400) % 20 if is_even else random.integers(0, 20, 400)
    y = random.normal(0, 2, 20)[make] + random.normal(size=400)
    data = worlds.table(random.normal(size=(400, 3)), y, make=[f"M{code}" for code in make])
    assert loaded(data).rows.group is None


def test_time_is_seen_in_packed_dates_and_in_a_counter_that_is_named_for_it():
    def order(**column):
        return loaded(WALKS.drop("day").with_columns(**column)).dependence.time_order

    packed = WALKS["day"].str.replace_all("-", "").cast(pl.Int64)
    assert order(erfasst=packed).name == "erfasst"
    assert order(week=np.arange(600)).name == "week"
    assert order(line=np.arange(600)) is None


def test_a_total_that_equals_its_one_part_is_no_interpolation():
    random = np.random.default_rng(0)
    left = np.arange(1_000) % 2
    months = np.where(left * random.random(1_000) > 0.5, 1, random.uniform(2, 70, 1_000))
    fee = random.uniform(20, 110, 1_000)
    found = loaded(worlds.table(np.column_stack([fee, fee * months]), left))
    assert "interpolated_rows" not in [finding.code for finding in found.findings]
