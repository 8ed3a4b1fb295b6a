"""Ways to split rows into training and test parts. Each also works as `cv=` in scikit-learn."""

from heldout.schemes.base import Scheme
from heldout.schemes.bootstrap import Bootstrap
from heldout.schemes.forward import ForwardChaining
from heldout.schemes.holdout import Holdout, TrainValidateTest
from heldout.schemes.kfold import KFold, LeaveOneOut

__all__ = [
    "Bootstrap",
    "ForwardChaining",
    "Holdout",
    "KFold",
    "LeaveOneOut",
    "Scheme",
    "TrainValidateTest",
]
