"""The 3σ rule, on hourly changes."""

import polars as pl

from aqcast.air.arithmetic import between_totals, running_total
from aqcast.air.faults.episodes import OTHER_SIZE
from aqcast.air.faults.rows import Grid, Rows
from aqcast.air.hours import HOUR
from aqcast.air.variables import LOG_OFFSET, POLLUTANTS

_SIGMA_HOURS = 30 * 24
# A new station starts as if it had seen a day of ordinary hourly changes.
_PRIOR_SIGMA, _PRIOR_HOURS = 0.2, 24
# One step of the instrument's resolution must never be a jump, however steady the month was.
_SMALLEST_SIGMA = 0.08
_MOST_FALL_OF_A_PLUME = 0.65
# Witnesses are sought from this share of the limit up.
_SOUGHT_FROM = 0.9

# What else a real plume moves, and which way: smoke carries SO2 and CO, and exhaust consumes ozone.
COMPANIONS = {
    "so2": {"pm10": 1, "pm25": 1},
    "no2": {"o3": -1, "co": 1},
    "pm10": {"so2": 1, "co": 1},
    "pm25": {"so2": 1, "co": 1},
    "o3": {"no2": -1},
    "co": {"no2": 1, "pm25": 1},
}


def add_changes(grid: Grid) -> None:
    """Each pollutant's `_log`, its `_rise` from the hour before, and the running totals behind its σ."""
    grid.add(**{f"{name}_log": (pl.col(name) + LOG_OFFSET[name]).log() for name in POLLUTANTS})
    grid.add(**{f"{name}_rise": grid.within_stations(pl.col(f"{name}_log").diff()) for name in POLLUTANTS})
    rises = {name: pl.col(f"{name}_rise") for name in POLLUTANTS}
    grid.add(
        # Capped, so that earlier spikes cannot hide later ones.
        **{f"{name}_squares": running_total(rise.clip(-1, 1) ** 2) for name, rise in rises.items()},
        **{f"{name}_rises": rise.cum_count() for name, rise in rises.items()},
    )


def jump_sizes(grid: Grid, name: str, sigmas: float) -> pl.DataFrame:
    """`_jump`: the excursion in σ, unless a neighbour or another of the station's instruments saw it too."""
    large = grid.where(pl.col(f"{name}_rise").abs() >= _SOUGHT_FROM * sigmas * _SMALLEST_SIGMA)
    rows = large.where(_excursion(large, name).abs() >= _SOUGHT_FROM * sigmas * _sigma(large, name))
    excursion = pl.lit(pl.select(_excursion(rows, name)).to_series())

    def moved(other: str, direction: int = 1) -> pl.Expr:
        sides = (side * excursion.sign() * direction for side in _sides(rows, other))
        return pl.max_horizontal(sides) >= pl.max_horizontal(0.4 * excursion.abs(), 2 * _sigma(rows, other))

    halfway = rows[f"{name}_log"] - excursion / 2
    logs_nearby = [hour[f"{name}_log"] for other in rows.nearby for hour in other.around]
    reached_nearby = (
        pl.when(excursion > 0)
        .then(pl.max_horizontal(logs_nearby) >= halfway)
        .otherwise(pl.min_horizontal(logs_nearby) <= halfway)
    )
    moved_nearby = pl.any_horizontal(_excursion(other, name) / excursion >= 0.5 for other in rows.nearby)
    seen_here = pl.any_horizontal(moved(other, direction) for other, direction in COMPANIONS[name].items())
    if name == "so2":
        # Its usual level is so low that ratios mislead: smoke is judged by mass, and PM monitors may lag an hour.
        gains = [later[size] - rows.before[size] for size in OTHER_SIZE for later in (rows, rows.after)]
        seen_here |= (excursion > 0) & (pl.max_horizontal(gains) >= (rows[name] - rows.before[name]) / 3)
    if name in OTHER_SIZE:
        # Both sizes often share one instrument, so a neighbour that saw nothing outweighs the other size.
        seen_here |= reached_nearby.is_null() & moved(OTHER_SIZE[name])
    # Real air does not push ozone and NO2 the same way; a logger's glitch moves every channel.
    glitch = (moved("o3") & moved("no2")).fill_null(False)
    # A fault ends as abruptly as it began, while smoke leaves a tail in the next hour.
    rise, fall = _sides(rows, name)
    lingers = (excursion > 0) & (fall < _MOST_FALL_OF_A_PLUME * rise)
    confirmed = (lingers | reached_nearby | moved_nearby | (seen_here & ~glitch)).fill_null(False)
    size = pl.when(~confirmed).then(excursion.abs() / _sigma(rows, name))
    return rows.statistics(name, **{f"{name}_jump": size, "known_at": pl.col("time") + HOUR})


def _sides(rows: Rows, name: str) -> tuple[pl.Expr, pl.Expr]:
    """How far the log value stands above the hour before, and above the hour after."""
    return rows[f"{name}_rise"], -rows.after[f"{name}_rise"]


def _excursion(rows: Rows, name: str) -> pl.Expr:
    """How far it stands above both, or below both."""
    rise, fall = _sides(rows, name)
    return pl.when(rise * fall > 0).then(rise.sign() * pl.min_horizontal(rise.abs(), fall.abs()))


def _sigma(rows: Rows, name: str) -> pl.Expr:
    """Of the hourly changes in the 30 days before."""
    start, end = rows.back(_SIGMA_HOURS + 1), rows.back(1)
    total = between_totals(start[f"{name}_squares"], end[f"{name}_squares"]) + _PRIOR_HOURS * _PRIOR_SIGMA**2
    hours = end[f"{name}_rises"] - start[f"{name}_rises"] + _PRIOR_HOURS
    return (total / hours).sqrt().clip(lower_bound=_SMALLEST_SIGMA)
