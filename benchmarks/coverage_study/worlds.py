"""Populations to draw from. Each gives the arguments of `heldout.score` or `heldout.compare`."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

# Models a and b are equally good by symmetry, and c is worse.
SKILLS = {"a": 1.0, "b": 1.0, "c": 0.7}


def noise(random, shape, kind):
    """Mean 0 and variance 1."""
    if kind == "normal":
        return random.standard_normal(shape)
    if kind == "skewed":
        return random.exponential(size=shape) - 1
    if kind == "laplace":
        return random.laplace(size=shape) / np.sqrt(2)
    freedom = {"t5": 5, "t3": 3}[kind]
    return random.standard_t(freedom, shape) / np.sqrt(freedom / (freedom - 2))


def groups_of(random, rows, size):
    """Groups of uneven sizes with this mean."""
    return np.repeat(np.arange(rows), 1 + random.poisson(size - 1, rows))[:rows]


@dataclass(frozen=True)
class Predicted:
    """A test set with three models' predictions. `classes=0` is regression."""

    strength: float  # the AUC of the better models, or their correlation
    classes: int = 2
    prevalence: float = 0.5  # with many classes, the last class's size over the first's
    errors: str = "normal"
    sharpness: float = 1.0  # above 1, the probabilities are too extreme
    levels: int = 0  # round the probabilities to so many values
    group_size: int = 0
    weights: str = ""

    def draw(self, random, rows):
        group = groups_of(random, rows, self.group_size) if self.group_size else np.arange(rows)
        shape = (rows, self.classes) if self.classes > 2 else rows
        shared = noise(random, shape, self.errors)

        def error():
            own = noise(random, shape, self.errors)
            return (
                0.6 * shared + 0.8 * own if not self.group_size else 0.6 * shared + 0.8 * own[group]
            )

        draw = self._many if self.classes > 2 else self._two if self.classes else self._numbers
        truth, scores = draw(random, group, error)
        data = {"truth": truth, "scores": scores}
        data["task"] = "classification" if self.classes else "regression"
        if self.group_size:
            data["group"] = group
        if self.weights == "uneven":
            data["weight"] = random.lognormal(0, 0.6, rows)
        if self.weights == "by class":
            data["weight"] = np.where(truth == 1, 1.0, 6.0) * random.uniform(0.5, 1.5, rows)
        return data

    def _separation(self, skill):
        return np.sqrt(2) * special.ndtri(self.strength) * skill

    def _two(self, random, group, error):
        chance = random.random(len(group))
        # Most rows of a group share its class.
        truth = np.where(random.random(len(group)) < 0.7, chance[group], chance) < self.prevalence
        scores = {}
        for model, skill in SKILLS.items():
            gap = self._separation(skill)
            log_odds = gap * (gap * (truth - 0.5) + error()) + special.logit(self.prevalence)
            probability = special.expit((self.sharpness * log_odds).clip(-30, 30))
            if self.levels:
                probability = (np.floor(probability * self.levels) + 0.5) / self.levels
            scores[model] = probability
        return truth.astype(int), scores

    def _many(self, random, group, error):
        shares = np.geomspace(1, self.prevalence, self.classes)
        truth = random.choice(self.classes, len(group), p=shares / shares.sum())
        scores = {}
        for model, skill in SKILLS.items():
            gap = self._separation(skill)
            evidence = gap * (gap * np.eye(self.classes)[truth] + error()) + np.log(shares)
            scores[model] = special.softmax(self.sharpness * evidence, axis=1)
        return truth, scores

    def _numbers(self, random, group, error):
        truth = random.standard_normal(len(group))
        scores = {}
        for model, skill in SKILLS.items():
            r = self.strength * skill
            scores[model] = r * (r * truth + np.sqrt(1 - r * r) * error())
        return truth, scores


@dataclass(frozen=True)
class Learnable:
    """Features in two halves that tell equally much of the target. `classes=0` is regression."""

    signal: float
    classes: int = 2
    prevalence: float = 0.5
    half: int = 3
    curved: bool = False
    group_size: int = 0

    def draw(self, random, rows):
        columns = 2 * self.half
        x = random.standard_normal((rows, columns))
        luck = random.logistic(size=rows) / 1.8
        data = {}
        if self.group_size:
            group = groups_of(random, rows, self.group_size)
            x, luck = 0.6 * x + 0.8 * x[group][:, ::-1], 0.6 * luck + 0.8 * luck[::-1][group]
            data["group"] = group
        parts = x.reshape(rows, 2, self.half)
        effect = (parts * np.geomspace(1, 0.25, self.half)).sum((1, 2))
        if self.curved:
            effect = effect / 2 + (parts[..., 0] * parts[..., 1]).sum(1)
        latent = (self.signal * effect / 1.6 + luck) / np.hypot(self.signal, 1)
        if self.classes == 2:
            target = (latent > special.ndtri(1 - self.prevalence)).astype(int)
        elif self.classes:
            target = special.ndtri(np.arange(1, self.classes) / self.classes).searchsorted(latent)
        else:
            target = latent
        return data | {"data": pl.DataFrame(x).with_columns(y=target)}

    def split(self, random, rows, rest):
        """A sample, and new rows that stand for the population."""
        return self.draw(random, rows), self.draw(random, rest)["data"]


@dataclass(frozen=True)
class Real:
    """Small samples of a larger data set, whose remaining rows stand for the population."""

    path: object
    positive: str = ""
    group_size = 0

    def split(self, random, rows, rest):
        frame = pl.read_csv(self.path, infer_schema_length=None)
        target = pl.col(frame.columns[-1])
        y = (target == self.positive).cast(int) if self.positive else target
        frame = frame.with_columns(y=y).drop(frame.columns[-1])[random.permutation(len(frame))]
        return {"data": frame[:rows]}, frame[rows : rows + rest]

    @property
    def classes(self):
        return 2 if self.positive else 0
