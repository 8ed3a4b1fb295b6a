"""The scenarios on which the rules were chosen, and the others on which they are reported."""

from dataclasses import dataclass, field
from pathlib import Path

from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from coverage_study.worlds import Learnable, Predicted, Real

DATA = Path(__file__).resolve().parents[2] / "tests" / "data" / "data"


class OnHalf(ClassifierMixin, BaseEstimator):
    """A learner that sees one half of the features. The two halves' learners are equally good."""

    def __init__(self, learner, half):
        self.learner, self.half = learner, half

    def _seen(self, x):
        width = x.shape[1] // 2
        return x[:, self.half * width : (self.half + 1) * width]

    def fit(self, x, y):
        self.fitted_ = clone(self.learner).fit(self._seen(x), y)
        self.classes_ = self.fitted_.classes_
        return self

    def predict_proba(self, x):
        return self.fitted_.predict_proba(self._seen(x))

    def predict(self, x):
        return self.classes_[self.predict_proba(x).argmax(1)]


def twins(learner):
    return {"a": OnHalf(learner, 0), "b": OnHalf(learner, 1)}


STABLE_TWINS = twins(GaussianNB())
TREE_TWINS = twins(DecisionTreeClassifier(min_samples_leaf=3))
NEIGHBOUR_TWINS = twins(KNeighborsClassifier(1, algorithm="kd_tree"))
CLASSIFIERS = {"logistic": "logistic", "cart": "cart", "1-NN": "knn(n_neighbors=1)"}
REGRESSORS = {"linear": "linear", "cart": "cart", "1-NN": "knn(n_neighbors=1)"}


@dataclass(frozen=True)
class Scenario:
    name: str
    rows: int
    world: object
    options: dict = field(default_factory=dict)
    learners: dict | None = None  # None for one test set of given predictions


def given(name, rows, *world, options=None, **traits):
    return Scenario(name, rows, Predicted(*world, **traits), options or {})


def fitted(name, rows, world, learners=None, **options):
    return Scenario(
        name, rows, world, options, learners or (CLASSIFIERS if world.classes else REGRESSORS)
    )


CHOICE = [
    given("weak", 100, 0.6),
    given("good", 100, 0.85),
    given("near-perfect", 100, 0.99),
    given("rare, weak", 100, 0.65, prevalence=0.1),
    given("rare, good", 100, 0.9, prevalence=0.1),
    given("rare, near-perfect", 300, 0.99, prevalence=0.1),
    given("tied", 100, 0.8, levels=4),
    given("overconfident", 150, 0.85, sharpness=2, errors="laplace"),
    given("picked threshold", 120, 0.8, options={"threshold": "f1"}),
    given("large", 1000, 0.85),
    given("large, rare", 1000, 0.9, prevalence=0.1),
    given("large, near-perfect", 1000, 0.99),
    given("small", 30, 0.8),
    given("groups", 100, 0.8, group_size=5),
    given("groups, near-perfect", 300, 0.98, group_size=10),
    given("weights", 150, 0.85, weights="uneven"),
    given("weights by class", 100, 0.85, weights="by class"),
    given("3 classes", 100, 0.8, classes=3),
    given("8 classes", 150, 0.95, classes=8),
    given("50 classes", 500, 0.97, classes=50, prevalence=1),
    given("regression", 100, 0.7, classes=0),
    given("regression, heavy tails", 100, 0.8, classes=0, errors="t5"),
    given("regression, very heavy tails", 120, 0.6, classes=0, errors="t3"),
    given("regression, skewed errors", 100, 0.9, classes=0, errors="skewed"),
    given("regression, groups", 150, 0.9, classes=0, group_size=5),
    fitted("CV", 100, Learnable(1.0)),
    fitted("CV, noise", 100, Learnable(0.0)),
    fitted("CV, strong", 100, Learnable(5.0)),
    fitted("CV, rare", 150, Learnable(1.5, prevalence=0.1)),
    fitted("CV, large", 600, Learnable(1.0, curved=True), repeats=2),
    fitted("CV, groups", 150, Learnable(1.5, group_size=5), repeats=2),
    fitted("CV, 3 classes", 150, Learnable(2.0, classes=3), repeats=2),
    fitted("CV, regression", 100, Learnable(1.0, classes=0), repeats=2),
    fitted("CV, equal stable", 100, Learnable(0.7), STABLE_TWINS),
    fitted("CV, equal trees", 150, Learnable(1.5), TREE_TWINS),
    fitted("CV once, equal 1-NN", 100, Learnable(2.0), NEIGHBOUR_TWINS, repeats=1),
    fitted("repeated holdout", 100, Learnable(1.5), scheme="holdout", repeats=20),
    fitted("leave-one-out", 100, Learnable(1.0), scheme="loo"),
    fitted("bootstrap .632+", 100, Learnable(1.0), scheme="bootstrap", repeats=30),
    fitted("time", 200, Learnable(1.5), scheme="time"),
]

REPORT = [
    given("AUC 0.55", 100, 0.55),
    given("AUC 0.8, skewed scores", 120, 0.8, errors="skewed"),
    given("AUC 0.98", 100, 0.98),
    given("10% positive, AUC 0.75", 100, 0.75, prevalence=0.1),
    given("10% positive, AUC 0.97", 200, 0.97, prevalence=0.1),
    given("five tied scores", 150, 0.85, prevalence=0.3, levels=5),
    given("overconfident", 200, 0.8, sharpness=1.7),
    given("Youden's threshold", 200, 0.85, prevalence=0.3, options={"threshold": "youden"}),
    given("AUC 0.75", 1000, 0.75),
    given("10% positive, AUC 0.85", 1000, 0.85, prevalence=0.1),
    given("AUC 0.97, heavy-tailed scores", 1000, 0.97, errors="t5"),
    given("groups of 4", 120, 0.85, group_size=4),
    given("groups of 15", 300, 0.75, prevalence=0.3, group_size=15),
    given("uneven weights", 200, 0.75, prevalence=0.3, weights="uneven"),
    given("case-control weights", 150, 0.9, weights="by class"),
    given("4 classes", 120, 0.85, classes=4),
    given("20 classes", 600, 0.95, classes=20),
    given("regression", 120, 0.5, classes=0),
    given("regression, skewed errors", 200, 0.85, classes=0, errors="skewed"),
    given("regression, very heavy tails", 200, 0.8, classes=0, errors="t3"),
    given("regression, weights", 1000, 0.7, classes=0, weights="uneven"),
    given("AUC 0.85", 30, 0.85),
    given("regression", 30, 0.7, classes=0),
    fitted("CV 5×10", 120, Learnable(1.3, half=4)),
    fitted("CV 5×10, strong signal", 150, Learnable(4.0, half=2)),
    fitted("CV 5×10, 10% positive", 200, Learnable(1.2, prevalence=0.1, half=2)),
    fitted("CV 5×10, credit data", 200, Real(DATA / "credit.csv", "bad")),
    fitted("CV 2×10, concrete data", 150, Real(DATA / "concrete.csv"), repeats=2),
    fitted("CV 1×10, curved", 1000, Learnable(1.5, curved=True), repeats=1),
    fitted("CV 2×5, groups of 4", 200, Learnable(1.0, group_size=4), folds=5, repeats=2),
    fitted("CV 2×10, 4 classes", 200, Learnable(2.5, classes=4, half=2), repeats=2),
    fitted("CV 2×10, noise", 150, Learnable(0.0, half=2), repeats=2),
    fitted("CV 5×10, equal naive Bayes", 120, Learnable(1.2, half=4), STABLE_TWINS),
    fitted("CV 2×10, equal trees", 200, Learnable(2.0, half=2), TREE_TWINS, repeats=2),
    fitted("CV 2×10, equal 1-NN", 120, Learnable(1.5), NEIGHBOUR_TWINS, repeats=2),
    fitted("CV 2×10", 40, Learnable(1.5, half=2), repeats=2),
    fitted("holdout", 300, Learnable(1.2), scheme="holdout"),
    fitted("holdout × 25", 150, Learnable(1.0, half=2), scheme="holdout", repeats=25),
    fitted("train-validate-test", 400, Learnable(1.2), scheme="train-validate-test"),
    fitted("external test set", 150, Learnable(1.5), scheme="external"),
    fitted("leave-one-out", 100, Learnable(1.6, half=2), scheme="loo"),
    fitted("bootstrap .632+", 120, Learnable(1.5, half=2), scheme="bootstrap", repeats=25),
    fitted(
        "bootstrap optimism",
        120,
        Learnable(1.2),
        scheme="bootstrap",
        repeats=25,
        estimator="optimism",
    ),
    fitted("forward chaining", 300, Learnable(1.0, half=2), scheme="time"),
]
