"""The 3σ rule, on hourly changes."""

import polars as pl

from aqcast.air.arithmetic import exact_rolling_sum, rolling_count
from aqcast.air.faults.witnesses import OTHER_SIZE, Witnesses, after, around, before
from aqcast.air.hours import HOUR
from aqcast.air.variables import LOG_OFFSET

_SIGMA_HOURS = 30 * 24
# A new station starts as if it had seen a day of ordinary hourly changes.
_PRIOR_SIGMA, _PRIOR_HOURS = 0.2, 24
# One step of the instrument's resolution must never be a jump, however steady the month was.
_SMALLEST_SIGMA = 0.08
_MOST_FALL_OF_A_PLUME = 0.65

# What else a real plume moves, and which way: smoke carries SO2 and CO, and exhaust consumes ozone.
_COMPANIONS = {
    "so2": {"pm10": 1, "pm25": 1},
    "no2": {"o3": -1, "co": 1},
    "pm10": {"so2": 1, "co": 1},
    "pm25": {"so2": 1, "co": 1},
    "o3": {"no2": -1},
    "co": {"no2": 1, "pm25": 1},
}


def with_excursion(frame: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """The log value, how far it stands above each side and above both, and σ of the 30 days before."""
    log, rise, fall = (pl.col(f"_{name}_{part}") for part in ("log", "rise", "fall"))
    excursion = pl.when(rise * fall > 0).then(rise.sign() * pl.min_horizontal(rise.abs(), fall.abs()))
    # Capped, so that earlier spikes cannot hide later ones.
    squares = before(rise.clip(-1, 1) ** 2)
    total = exact_rolling_sum(pl.col("_squares"), _SIGMA_HOURS) + _PRIOR_HOURS * _PRIOR_SIGMA**2
    variance = (total / (rolling_count(pl.col("_squares"), _SIGMA_HOURS) + _PRIOR_HOURS)).over("station")
    return (
        frame.with_columns((pl.col(name) + LOG_OFFSET[name]).log().alias(f"_{name}_log"))
        .with_columns((log - before(log)).alias(f"_{name}_rise"), (log - after(log)).alias(f"_{name}_fall"))
        .with_columns(excursion.alias(f"_{name}_excursion"), _squares=squares)
        .with_columns(variance.sqrt().clip(lower_bound=_SMALLEST_SIGMA).alias(f"_{name}_sigma"))
    )


def with_jump(frame: pl.LazyFrame, name: str, witnesses: Witnesses) -> pl.LazyFrame:
    """`_jump`: the excursion in σ, unless a neighbour or another of the station's instruments saw it too."""
    log, excursion, sigma = (pl.col(f"_{name}_{part}") for part in ("log", "excursion", "sigma"))

    def moved(other: str, direction: int = 1) -> pl.Expr:
        sides = (pl.col(f"_{other}_{side}") * excursion.sign() * direction for side in ("rise", "fall"))
        return pl.max_horizontal(sides) >= pl.max_horizontal(0.4 * excursion.abs(), 2 * pl.col(f"_{other}_sigma"))

    halfway = log - excursion / 2
    reached_nearby = (
        pl.when(excursion > 0)
        .then(witnesses.highest(pl.max_horizontal(around(log))) >= halfway)
        .otherwise(witnesses.lowest(pl.min_horizontal(around(log))) <= halfway)
    )
    moved_nearby = pl.any_horizontal(other / excursion >= 0.5 for other in witnesses.each(excursion))
    seen_here = pl.any_horizontal(moved(other, direction) for other, direction in _COMPANIONS[name].items())
    if name == "so2":
        # Its usual level is so low that ratios mislead: smoke is judged by mass, and PM monitors may lag an hour.
        gains = [later - before(pl.col(size)) for size in OTHER_SIZE for later in (pl.col(size), after(pl.col(size)))]
        seen_here |= (excursion > 0) & (pl.max_horizontal(gains) >= (pl.col(name) - before(pl.col(name))) / 3)
    if name in OTHER_SIZE:
        # Both sizes often share one instrument, so a neighbour that saw nothing outweighs the other size.
        seen_here |= reached_nearby.is_null() & moved(OTHER_SIZE[name])
    # Real air does not push ozone and NO2 the same way; a logger's glitch moves every channel.
    glitch = (moved("o3") & moved("no2")).fill_null(False)
    # A fault ends as abruptly as it began, while smoke leaves a tail in the next hour.
    lingers = (excursion > 0) & (pl.col(f"_{name}_fall") < _MOST_FALL_OF_A_PLUME * pl.col(f"_{name}_rise"))
    confirmed = (lingers | reached_nearby | moved_nearby | (seen_here & ~glitch)).fill_null(False)
    return frame.with_columns(
        pl.when(~confirmed).then(excursion.abs() / sigma).alias(f"{name}_jump"),
        (pl.col("time") + HOUR).alias(f"{name}_jump_known_at"),
    )
