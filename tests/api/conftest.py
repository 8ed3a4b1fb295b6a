import polars as pl
import pytest
from reference import ROOT

import heldout


@pytest.fixture(scope="session")
def table():
    return pl.read_csv(ROOT / "examples" / "heart_predictions.csv")


@pytest.fixture(scope="session")
def run(table):
    return heldout.score(table, "disease", ["logistic", "cart"], by="sex")
