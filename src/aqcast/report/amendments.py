"""What an amendment changed, for the terminal."""

import polars as pl

from aqcast.air.variables import POLLUTANTS, VARIABLES


def amendment_summary(rows: pl.DataFrame) -> pl.DataFrame:
    """A forecast's row before and after an amendment."""
    labels = {name: VARIABLES[name].label for name in POLLUTANTS}
    return rows.select(
        pl.Series(" ", ["before", "after"]),
        pl.col("aqi").alias("AQI"),
        pl.col("primary_pollutants").str.replace_many(labels).alias("primary"),
        *(pl.col(name).alias(label) for name, label in labels.items()),
        by=pl.col("amended_by").fill_null("the machine"),
    )
