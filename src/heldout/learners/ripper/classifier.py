"""RIPPER as a scikit-learn classifier."""

from numbers import Integral, Real

import numpy as np

from heldout.common.errors import InputError
from heldout.common.vectors import Floats
from heldout.learners.native import NativeClassifier, Training
from heldout.learners.ripper.decision_list import DecisionList
from heldout.learners.ripper.ranked_table import tabulate
from heldout.learners.ripper.search import Search


class RipperClassifier(NativeClassifier):
    """An ordered list of if-then rules, learnt by RIPPER (Cohen 1995).

    Takes numbers, text and missing values as they are. `describe()` gives the rules as text.

    Args:
        passes: How many times the rules of each class are optimised. 0 gives IREP*.
        min_cases: The least weight of its own class that a rule must keep while it is grown.
        random_state: Seeds the splits into growing and pruning rows. With None, each fit has
            others.

    Attributes:
        classes_: The labels, sorted.
        size_: The number of rules, with the default rule.

    Examples:
        >>> doses = [[dose] for dose in range(40)]
        >>> print(RipperClassifier().fit(doses, ["safe"] * 30 + ["toxic"] * 10).describe())
        if x0 > 29 then toxic (10 rows, 0 wrong)
        otherwise safe (30 rows, 0 wrong)
    """

    size_unit_ = "rules"

    def __init__(
        self,
        *,
        passes: int = 2,
        min_cases: float = 2,
        random_state: int | np.random.Generator | np.random.RandomState | None = 0,
    ) -> None:
        self.passes = passes
        self.min_cases = min_cases
        self.random_state = random_state

    def describe(self) -> str:
        """The rules in order, each with the training rows it decides and its errors on them."""
        self._require_fitted()
        return self.model_.describe(self.encoding_, self.classes_)

    def _fit(self, training: Training) -> None:
        self._check_settings()
        table, levels = tabulate(training)
        search = Search(table, self.passes, float(self.min_cases), self._generator())
        self.model_ = DecisionList.of(search.ordered_rules(), levels, training)
        self.size_ = len(self.model_.premises)

    def _probabilities(self, values: Floats) -> Floats:
        return self.model_.probabilities(values)

    def _check_settings(self) -> None:
        if not isinstance(self.passes, int | Integral) or self.passes < 0:
            raise InputError(f"passes is {self.passes!r}. Give a whole number from 0 up.")
        if not isinstance(self.min_cases, int | float | Real) or not self.min_cases > 0:
            raise InputError(f"min_cases is {self.min_cases!r}. Give a number above 0.")

    def _generator(self) -> np.random.Generator:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        try:
            return np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise InputError(f"random_state is {seed!r}. Give a whole number from 0 up.") from None
