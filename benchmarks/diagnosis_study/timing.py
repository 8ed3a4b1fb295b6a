"""Diagnosis beside sliceline and scikit-learn, each timed once after a warm-up."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import expit
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from speed_study.learning import HEART, _made_table
from speed_study.racing import HEADER, duration, line, timed

import heldout
from diagnosis_study.planted import customers


def _seconds(call):
    return timed(call)[0]


def _raced(job, case, own, peer, name, target):
    cells = (job, case, duration(own), f"{duration(peer)}, {name}", f"{peer / own:#.3g}×")
    return line(*cells, f"{target}×", met=peer / own >= target)


def _segments():
    from sliceline import Slicefinder

    random = np.random.default_rng(0)
    columns, signal, inside = customers(random, 100_000, numbers=18)
    y = random.random(len(signal)) < expit(signal)
    p = expit(np.where(inside, random.permutation(signal), signal))
    ours = partial(
        heldout.score, columns.with_columns(y=y, p=p), "y", "p", metrics="auc", diagnose=True
    )
    assert ours().results.diagnosis.weak_segments[0].columns == ("plan", "calls")
    numbers = columns.with_columns(pl.col("plan").rank("dense")).to_numpy()
    binned = KBinsDiscretizer(10, encode="ordinal", strategy="uniform").fit_transform(numbers)
    finder = Slicefinder(alpha=0.95, k=3, max_l=2, min_sup=10, verbose=False)
    finder.fit(binned[:200], ((y - p) ** 2)[:200])
    peer = _seconds(lambda: finder.fit(binned, (y - p) ** 2))
    return _raced(
        "weak segments", "100,000 rows, 20 columns", _seconds(ours), peer, "sliceline", 20
    )


def _by_scikit_learn(table, splits, shuffles, sizes):
    features, y = table.drop(columns="disease"), table["disease"]
    rows = len(splits[0][0])
    leaf = max(7, rows // 200)
    tree = DecisionTreeClassifier(
        min_samples_leaf=leaf, min_samples_split=3 * leaf - 1, ccp_alpha=0.001 + 2 / rows
    )
    for estimator in (LogisticRegression(), tree):
        scaled = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        prepare = make_column_transformer(
            (scaled, make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(handle_unknown="ignore"),
        )
        model = make_pipeline(prepare, estimator)
        for train, test in splits:
            model.fit(features.iloc[train], y.iloc[train])
            tested = features.iloc[test], y.iloc[test]
            permutation_importance(model, *tested, scoring="roc_auc", n_repeats=shuffles)
        learning_curve(model, features, y, train_sizes=sizes, cv=splits, scoring="roc_auc")


def _refits(case, table, shuffles, target):
    splits = list(StratifiedKFold(10, shuffle=True, random_state=0).split(table, table["disease"]))
    ours = partial(heldout.compare, table, "disease", ["logistic", "cart"], scheme=splits, jobs=1)
    curve = ours(diagnose=True).results.diagnosis.learning_curve
    own = _seconds(partial(ours, diagnose=True)) - _seconds(ours)
    sizes = sorted({min(point.rows, *(len(train) for train, _ in splits)) for point in curve})
    peer = _seconds(lambda: _by_scikit_learn(table, splits, shuffles, sizes))
    return _raced("importance and learning curve", case, own, peer, "scikit-learn", target)


def _heart():
    ours = partial(heldout.compare, HEART, "disease", jobs=1)
    ours = partial(ours, repeats=1)  # only the first is fitted again
    ours(folds=2)
    added = _seconds(partial(ours, diagnose=True)) - _seconds(ours)
    cells = ("all that `--diagnose` adds", "heart, default learners", duration(added), "", "")
    return line(*cells, "3 s", met=added <= 3)


def of_segments():
    return f"{HEADER}\n{_segments()}"


def on_many_rows():
    return f"{HEADER}\n{_refits('20,000 rows, 13 columns', _made_table(20_000), 1, 2)}"


def on_heart():
    return "\n".join([HEADER, _refits("heart, 303 rows", pd.read_csv(HEART), 5, 10), _heart()])
