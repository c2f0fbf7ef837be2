"""Runs a suite on frames and turns their failing rows into flags."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, cast

import great_expectations as gx
import pandas as pd
import polars as pl
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.core.expect_column_values_to_be_between import ExpectColumnValuesToBeBetween

_EVERY_FAILING_ROW = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}
# An expectation costs about as much to set up as to run on this many.
_FEW_ROWS = 20_000
# Great Expectations keeps its current context in a global.
_ONE_AT_A_TIME = threading.Lock()


def failing_values(suite: gx.ExpectationSuite, frames: Sequence[pl.DataFrame], keys: Sequence[str]) -> pl.DataFrame:
    """A flag for each value that fails: its keys, variable, value, rule, reason, and when that was known.

    Each expectation judges the first of the frames that has its column.
    """
    expectations = _by_column(suite)
    judged = {column: next(frame for frame in frames if column in frame.columns) for column in expectations}
    failing = failing_rows(suite, {column: frame[column] for column, frame in judged.items()})
    flags = []
    for column, frame in judged.items():
        meta = expectations[column].meta or {}
        known_at = "known_at" if "known_at" in frame.columns else "time"
        rows = frame.select(*keys, value=meta["variable"], known_at=known_at)[failing[column]]
        flags.append(rows.with_columns(pl.lit(meta[name]).alias(name) for name in ("variable", "rule", "reason")))
    return pl.concat(flags)


def failing_rows(suite: gx.ExpectationSuite, columns: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
    """The numbers of the rows of each column that fail its expectation. A missing value passes.

    Every rule is a range, so a column whose extremes pass has passed, and equal values need judging only once.
    """
    long = {name: values for name, values in columns.items() if len(values) > _FEW_ROWS}
    extremes = [pl.Series(name, [values.min(), values.max()], pl.Float64) for name, values in long.items()]
    passed = long.keys() - unexpected_values(suite, extremes).keys()
    distinct = [values.unique() for name, values in columns.items() if name not in passed]
    failing = {
        name: columns[name].is_in(values.implode()) for name, values in unexpected_values(suite, distinct).items()
    }
    return {name: failing.get(name, pl.Series(dtype=pl.Boolean)).arg_true() for name in columns}


def unexpected_values(suite: gx.ExpectationSuite, columns: Sequence[pl.Series]) -> dict[str, pl.Series]:
    """The failing values of the columns that have any."""
    frames = [values.to_frame() for values in columns if values.count()]
    if not frames:
        return {}
    frame = pl.concat(frames, how="horizontal_extend")
    # Great Expectations takes no polars frames, and is five times faster on NumPy than on Arrow.
    table = pd.DataFrame({values.name: values.to_numpy() for values in frame}, copy=False)
    with _ONE_AT_A_TIME:
        batch = _whole_frames().get_batch({"dataframe": table})
        wanted = gx.ExpectationSuite(suite.name, [rule for name, rule in _by_column(suite).items() if name in table])
        results = batch.validate(wanted, result_format=_EVERY_FAILING_ROW).results
    unexpected = {}
    for result in results:
        assert result.expectation_config is not None
        column = result.expectation_config.kwargs["column"]
        # A metric that errors is reported, not raised, and would otherwise pass every row.
        if "unexpected_index_list" not in result.result:
            raise RuntimeError(f"{suite.name}: {column} could not be checked: {result.exception_info}")
        if rows := result.result["unexpected_index_list"]:
            unexpected[column] = frame[column].gather(rows)
    return unexpected


def _by_column(suite: gx.ExpectationSuite) -> dict[str, ExpectColumnValuesToBeBetween]:
    return {rule.column: rule for rule in cast(list[ExpectColumnValuesToBeBetween], suite.expectations)}


@cache
def _whole_frames() -> BatchDefinition[Any]:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("aqcast").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")
