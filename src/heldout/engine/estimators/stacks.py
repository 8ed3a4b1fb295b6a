"""Stacks that take the rows' positions, as `groups`, for the splits inside them.

scikit-learn's own route nothing to their `cv`, and hand their final estimator all that was routed,
whether it asked or not.
"""

from typing import Any, Self

from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MethodMapping, get_routing_for_object


class _TakingPositions(TransformerMixin, BaseEstimator):
    """Asks for the positions and does nothing, so that no other part has to."""

    __metadata_request__fit = {"groups": True}  # noqa: RUF012 (scikit-learn's protocol)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Any:
        return X


class _Stack(BaseEstimator):
    cv: Any
    final_estimator: Any
    final_estimator_: Any

    def fit(self, X: Any, y: Any, **routed: Any) -> Self:
        cv, final = self.cv, self.final_estimator
        if get_routing_for_object(cv).consumes("split", ["groups"]):
            self.cv = list(cv.split(X, y, routed["groups"]))
        last = self._default_final() if final is None else final
        self.final_estimator = Pipeline([("positions", _TakingPositions()), ("final", last)])
        try:
            super().fit(X, y, **routed)
        finally:
            self.cv, self.final_estimator = cv, final
        self.final_estimator_ = self.final_estimator_[-1]
        return self

    def _default_final(self) -> Any:
        default = LogisticRegression() if is_classifier(self) else RidgeCV()
        return default.set_fit_request(sample_weight=True)

    def get_metadata_routing(self) -> Any:
        in_fit = MethodMapping().add(caller="fit", callee="fit")
        router = super().get_metadata_routing()
        return router.add(**{"(positions)": _TakingPositions()}, method_mapping=in_fit)


class StackingClassifier(_Stack, ensemble.StackingClassifier):
    pass


class StackingRegressor(_Stack, ensemble.StackingRegressor):
    pass


def take_positions(stack: Any) -> None:
    stack.__class__ = StackingClassifier if is_classifier(stack) else StackingRegressor
