"""Jobs that fit learners, beside `cross_validate` on like pipelines and the same splits."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import heldout
from speed_study.racing import race

HEART = Path(__file__).resolve().parents[2] / "examples" / "heart.csv"
LEARNERS = ("logistic", "naive_bayes", "knn", "cart")
# heldout's naive Bayes counts categories, where GaussianNB takes them as bell curves.
ALIKE = ("logistic", "knn", "cart")
SCORERS = (
    "accuracy", "precision", "recall", "f1", "roc_auc", "average_precision",
    "neg_brier_score", "neg_log_loss",
)  # fmt: skip


def _made_table(rows):
    random = np.random.default_rng(0)
    numbers, codes = random.normal(size=(rows, 10)), random.integers(4, size=(rows, 3))
    odds = numbers[:, :4].sum(1) + numbers[:, 0] * numbers[:, 4] + (codes[:, 0] - 1.5)
    columns = {f"number_{i}": column for i, column in enumerate(numbers.T)}
    columns |= {f"kind_{i}": np.array([*"abcd"])[column] for i, column in enumerate(codes.T)}
    return pd.DataFrame(columns).assign(
        disease=np.where(random.random(rows) < expit(odds), "yes", "no")
    )


def _compare(table, splits, workers):
    run = heldout.compare(table, "disease", LEARNERS, scheme=splits, jobs=workers)
    return [run.estimate("auc", learner).value for learner in ALIKE]


def _cross_validate(table, splits, workers):
    features, truth = table.drop(columns="disease"), (table["disease"] == "yes").astype(int)
    numeric = features.select_dtypes("number").columns
    preparation = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    rows = int(0.9 * len(table))
    leaf = max(7, rows // 200)
    estimators = (
        LogisticRegression(max_iter=1000),
        GaussianNB(),
        KNeighborsClassifier(min(int(rows**0.4) | 1, 25)),
        DecisionTreeClassifier(
            min_samples_leaf=leaf, min_samples_split=3 * leaf - 1, ccp_alpha=0.001 + 2 / rows
        ),
    )
    run = partial(cross_validate, X=features, y=truth, cv=splits, scoring=SCORERS, n_jobs=workers)
    with threadpool_limits(1):  # or a single worker would use every core
        aucs = {
            learner: run(make_pipeline(preparation, estimator))["test_roc_auc"].mean()
            for learner, estimator in zip(LEARNERS, estimators, strict=True)
        }
    return [aucs[learner] for learner in ALIKE]


def _with_each_worker_count(job, table, repeats, target):
    splits = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0)
    for workers in sorted({1, os.cpu_count()}):
        ours, peer = (partial(call, table, splits, workers) for call in (_compare, _cross_validate))
        case = f"{workers} worker{'s' * (workers > 1)}"
        yield race(job, case, ours, {"`cross_validate`": peer}, target, tolerance=0.01)


JOBS = {
    "compare-heart": lambda: _with_each_worker_count(
        "`compare`, four learners, 10×10 CV on heart", pd.read_csv(HEART), repeats=10, target=15
    ),
    "compare-20k": lambda: _with_each_worker_count(
        "`compare`, four learners, 10-fold, 20,000 rows", _made_table(20_000), repeats=1, target=3
    ),
}
