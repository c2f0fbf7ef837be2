"""Runs a suite on a frame and turns its failing rows into flags."""

from collections.abc import Sequence

import great_expectations as gx
import pandas as pd
import polars as pl
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.data_context.types.base import ProgressBarsConfig

_EVERY_FAILING_ROW = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}


def failing_values(suite: gx.ExpectationSuite, frame: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """A flag for each value that fails: its keys, variable, value, rule, reason, and when that was known."""
    outcomes = {}
    for result in _validate(suite, frame).results:
        assert result.expectation_config is not None
        column = result.expectation_config.kwargs["column"]
        # A metric that errors is reported, not raised, and would otherwise pass every row.
        if "unexpected_index_list" not in result.result:
            raise RuntimeError(f"{suite.name}: {column} could not be checked: {result.exception_info}")
        outcomes[column] = result.result["unexpected_index_list"]

    flags = []
    for expectation in suite.expectations:
        column, meta = expectation.configuration.kwargs["column"], expectation.meta or {}
        known_at = f"{column}_known_at" if f"{column}_known_at" in frame.columns else "time"
        judged = frame.select(*keys, value=meta["variable"], known_at=known_at)
        flags.append(
            judged[pl.Series(outcomes[column], dtype=pl.UInt32)].with_columns(
                pl.lit(meta[name]).alias(name) for name in ("variable", "rule", "reason")
            )
        )
    return pl.concat(flags)


def _validate(suite: gx.ExpectationSuite, frame: pl.DataFrame) -> ExpectationSuiteValidationResult:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    # Great Expectations takes no polars frames, and is five times faster on NumPy than on Arrow.
    columns = [expectation.configuration.kwargs["column"] for expectation in suite.expectations]
    table = pd.DataFrame({column: frame[column].to_numpy() for column in columns}, copy=False)
    asset = context.data_sources.add_pandas("aqcast").add_dataframe_asset("frame")
    batch = asset.add_batch_definition_whole_dataframe("whole").get_batch({"dataframe": table})
    return batch.validate(suite, result_format=_EVERY_FAILING_ROW)
