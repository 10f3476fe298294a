"""A report's rows as a pandas data frame."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import missing_extra_error
from ..report import Report

if TYPE_CHECKING:
    from pandas import DataFrame


def data_frame(report: Report) -> "DataFrame":
    """Return the rows under the report's columns, each column with the type of its values."""
    if find_spec("pandas") is None:
        raise missing_extra_error("to_pandas()", "pandas")
    import pandas

    columns = {}
    for name in report.columns:
        values = [row.get(name) for row in report.rows]
        columns[name] = pandas.Series(values, dtype=_dtype(name, values))
    return pandas.DataFrame(columns)


def _dtype(name: str, values: list[Any]) -> Any:
    """Return the type of a column, or None where the one that pandas infers is right.

    Left to itself, pandas turns integers with gaps into floats, and booleans with gaps into
    objects. A column with no values at all is a figure that could not be computed.
    """
    types = {type(value) for value in values if value is not None}
    has_gaps = None in values
    if name == "seed":
        return "UInt64"  # it may need all 64 bits, and exact rows have none
    if types == {int} and has_gaps:
        return "Int64"
    if types == {bool} and has_gaps:
        return "boolean"
    if not types:
        return "float64"
    if str in types and len(types) > 1:
        return "string"  # a swept setting, such as max_bet = [40, "none"]
    return None
