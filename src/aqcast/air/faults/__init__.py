"""Statistics that tell instrument faults from real air. The suites in `expectations` judge them.

Each statistic is missing where it does not apply, and where a witness shows that the air really was
so. One that needs later hours comes with a `_known_at` column: the label of the last hour it needs.
"""

from datetime import timedelta

import polars as pl

from aqcast.air.faults.jumps import with_excursion, with_jump
from aqcast.air.faults.particles import with_pm_ratios
from aqcast.air.faults.stuck import with_stuck
from aqcast.air.faults.witnesses import with_neighbour_rows
from aqcast.air.variables import POLLUTANTS

# How far a statistic reads on either side of its hour.
LOOKS_BACK = timedelta(days=31)
LOOKS_AHEAD = timedelta(days=8)


def pattern_statistics(grid: pl.DataFrame, neighbours: pl.DataFrame) -> pl.DataFrame:
    """The jump, stuck and PM statistics, on a full hourly grid from which impossible values are gone."""
    grid, witnesses = with_neighbour_rows(grid.select("station", "time", *POLLUTANTS), neighbours)
    frame = grid.lazy().with_columns(
        _same_station_before=pl.col("station") == pl.col("station").shift(1),
        _same_station_after=pl.col("station") == pl.col("station").shift(-1),
    )
    for name in POLLUTANTS:
        frame = with_excursion(frame, name)
    for name in POLLUTANTS:
        frame = with_stuck(with_jump(frame, name, witnesses), name, witnesses)
    return with_pm_ratios(frame, witnesses).drop(pl.selectors.starts_with("_")).collect()
