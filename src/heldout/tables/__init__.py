"""Files and frames to typed columns."""

from heldout.tables.column import Column, Notation
from heldout.tables.opening import open_table
from heldout.tables.series import column_from
from heldout.tables.table import Table

__all__ = ["Column", "Notation", "Table", "column_from", "open_table"]
