"""Statistics that tell instrument faults from real air. The suites in `expectations` judge them.

Each statistic is missing where it does not apply, and where a witness shows that the air really was
so. One that needs later hours comes with a `_known_at` column: the label of the last hour it needs.
"""

from datetime import timedelta

import polars as pl

from aqcast.air.arithmetic import exact_rolling_sum, rolling_count
from aqcast.air.hours import HOUR
from aqcast.air.variables import DECIMALS, LOG_OFFSET, POLLUTANTS, WEATHER

# How far a statistic reads on either side of its hour.
LOOKS_BACK = timedelta(days=31)
LOOKS_AHEAD = timedelta(days=8)

_SIGMA_HOURS = 30 * 24
_MEMORY_HOURS = 72
# A new station starts as if it had seen a day of ordinary hourly changes.
_PRIOR_SIGMA, _PRIOR_HOURS = 0.2, 24
# One step of the instrument's resolution must never be a jump, however steady the month was.
_SMALLEST_SIGMA = 0.08

# The hours for which one value is suspect, by its least size in steps of the instrument's resolution.
# Just above zero lies the detection limit, which healthy instruments report for weeks.
_QUICK_TO_VARY = {0: 48, 1: None, 4: 30, 10: 12, 30: 8}
_SLOW_TO_VARY = {0: 168, 1: None, 4: 72, 10: 30, 30: 12}
_STUCK_HOURS = dict.fromkeys(POLLUTANTS, _QUICK_TO_VARY) | dict.fromkeys(["so2", "co"], _SLOW_TO_VARY)

# From here up, an instrument may sit at the top of its range during a real episode.
_EPISODE = {"so2": 475, "no2": 280, "pm10": 350, "pm25": 250, "o3": 400, "co": 5}
_OTHER_SIZE = {"pm10": "pm25", "pm25": "pm10"}
_PM_NOISE = 20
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


def zero_statistics(grid: pl.DataFrame) -> pl.DataFrame:
    """For each zero: `_zero_row`, 1 if its whole row reads like a gap, and `_zero_after`, the level it fell from."""
    zeros = pl.sum_horizontal(pl.col(POLLUTANTS) == 0)
    reported = pl.sum_horizontal(pl.col(POLLUTANTS).is_not_null())
    air_is_blank = (zeros >= 4) | ((zeros == reported) & (zeros >= 2))
    weather_is_blank = (pl.col("humidity") == 0) | (pl.col("pressure") == 0)
    blank = dict.fromkeys(POLLUTANTS, air_is_blank) | dict.fromkeys(WEATHER, weather_is_blank)
    return (
        grid.lazy()
        .with_columns(
            *(_at_zero(name, is_blank.cast(pl.Float64)).alias(f"{name}_zero_row") for name, is_blank in blank.items()),
            *(
                _at_zero(name, _last(pl.col(name), pl.col(name) != 0)).alias(f"{name}_zero_after")
                for name in POLLUTANTS
            ),
        )
        .collect()
    )


def pattern_statistics(grid: pl.DataFrame, neighbours: pl.DataFrame) -> pl.DataFrame:
    """The jump, stuck and PM statistics, on a full hourly grid from which impossible values are gone."""
    grid, witnesses = _with_neighbour_rows(grid.select("station", "time", *POLLUTANTS), neighbours)
    frame = grid.lazy().with_columns(
        _same_station_before=pl.col("station") == pl.col("station").shift(1),
        _same_station_after=pl.col("station") == pl.col("station").shift(-1),
    )
    for name in POLLUTANTS:
        frame = _with_excursion(frame, name)
    for name in POLLUTANTS:
        frame = _with_stuck(_with_jump(frame, name, witnesses), name, witnesses)
    return _with_pm_ratios(frame, witnesses).drop(pl.selectors.starts_with("_")).collect()


class _Witnesses:
    """Reads an expression at the same hour at each station's neighbours."""

    def __init__(self, row_columns: list[str]) -> None:
        self._rows = row_columns

    def each(self, values: pl.Expr) -> list[pl.Expr]:
        return [values.gather(pl.col(row)) for row in self._rows] or [pl.lit(None, pl.Float64)]

    def highest(self, values: pl.Expr) -> pl.Expr:
        return pl.max_horizontal(self.each(values))

    def lowest(self, values: pl.Expr) -> pl.Expr:
        return pl.min_horizontal(self.each(values))


def _with_neighbour_rows(grid: pl.DataFrame, neighbours: pl.DataFrame) -> tuple[pl.DataFrame, _Witnesses]:
    rows, columns = grid.select("time", neighbour="station").with_row_index("row"), []
    for (rank,), pairs in neighbours.sort("rank").group_by("rank", maintain_order=True):
        columns.append(f"_neighbour_{rank}")
        found = (
            grid.select("station", "time")
            .join(pairs.select("station", "neighbour"), on="station", how="left", maintain_order="left")
            .join(rows, on=["neighbour", "time"], how="left", maintain_order="left")
        )
        grid = grid.with_columns(found["row"].alias(columns[-1]))
    return grid, _Witnesses(columns)


def _at_zero(name: str, statistic: pl.Expr) -> pl.Expr:
    return pl.when(pl.col(name) == 0).then(statistic)


def _last(values: pl.Expr, condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(values).forward_fill(limit=_MEMORY_HOURS).over("station")


def _before(values: pl.Expr) -> pl.Expr:
    return pl.when("_same_station_before").then(values.shift(1))


def _after(values: pl.Expr) -> pl.Expr:
    return pl.when("_same_station_after").then(values.shift(-1))


def _around(values: pl.Expr) -> list[pl.Expr]:
    return [_before(values), values, _after(values)]


def _with_excursion(frame: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """The log value, how far it stands above each side and above both, and σ of the 30 days before."""
    log, rise, fall = (pl.col(f"_{name}_{part}") for part in ("log", "rise", "fall"))
    excursion = pl.when(rise * fall > 0).then(rise.sign() * pl.min_horizontal(rise.abs(), fall.abs()))
    # Capped, so that earlier spikes cannot hide later ones.
    squares = _before(rise.clip(-1, 1) ** 2)
    total = exact_rolling_sum(pl.col("_squares"), _SIGMA_HOURS) + _PRIOR_HOURS * _PRIOR_SIGMA**2
    variance = (total / (rolling_count(pl.col("_squares"), _SIGMA_HOURS) + _PRIOR_HOURS)).over("station")
    return (
        frame.with_columns((pl.col(name) + LOG_OFFSET[name]).log().alias(f"_{name}_log"))
        .with_columns((log - _before(log)).alias(f"_{name}_rise"), (log - _after(log)).alias(f"_{name}_fall"))
        .with_columns(excursion.alias(f"_{name}_excursion"), _squares=squares)
        .with_columns(variance.sqrt().clip(lower_bound=_SMALLEST_SIGMA).alias(f"_{name}_sigma"))
    )


def _with_jump(frame: pl.LazyFrame, name: str, witnesses: _Witnesses) -> pl.LazyFrame:
    """`_jump`: the excursion in σ, unless a neighbour or another of the station's instruments saw it too."""
    log, excursion, sigma = (pl.col(f"_{name}_{part}") for part in ("log", "excursion", "sigma"))

    def moved(other: str, direction: int = 1) -> pl.Expr:
        sides = (pl.col(f"_{other}_{side}") * excursion.sign() * direction for side in ("rise", "fall"))
        return pl.max_horizontal(sides) >= pl.max_horizontal(0.4 * excursion.abs(), 2 * pl.col(f"_{other}_sigma"))

    halfway = log - excursion / 2
    reached_nearby = (
        pl.when(excursion > 0)
        .then(witnesses.highest(pl.max_horizontal(_around(log))) >= halfway)
        .otherwise(witnesses.lowest(pl.min_horizontal(_around(log))) <= halfway)
    )
    moved_nearby = pl.any_horizontal(other / excursion >= 0.5 for other in witnesses.each(excursion))
    seen_here = pl.any_horizontal(moved(other, direction) for other, direction in _COMPANIONS[name].items())
    if name == "so2":
        # Its usual level is so low that ratios mislead: smoke is judged by mass, and PM monitors may lag an hour.
        gains = [
            later - _before(pl.col(size)) for size in _OTHER_SIZE for later in (pl.col(size), _after(pl.col(size)))
        ]
        seen_here |= (excursion > 0) & (pl.max_horizontal(gains) >= (pl.col(name) - _before(pl.col(name))) / 3)
    if name in _OTHER_SIZE:
        # Both sizes often share one instrument, so a neighbour that saw nothing outweighs the other size.
        seen_here |= reached_nearby.is_null() & moved(_OTHER_SIZE[name])
    # Real air does not push ozone and NO2 the same way; a logger's glitch moves every channel.
    glitch = (moved("o3") & moved("no2")).fill_null(False)
    # A fault ends as abruptly as it began, while smoke leaves a tail in the next hour.
    lingers = (excursion > 0) & (pl.col(f"_{name}_fall") < _MOST_FALL_OF_A_PLUME * pl.col(f"_{name}_rise"))
    confirmed = (lingers | reached_nearby | moved_nearby | (seen_here & ~glitch)).fill_null(False)
    return frame.with_columns(
        pl.when(~confirmed).then(excursion.abs() / sigma).alias(f"{name}_jump"),
        (pl.col("time") + HOUR).alias(f"{name}_jump_known_at"),
    )


def _with_stuck(frame: pl.LazyFrame, name: str, witnesses: _Witnesses) -> pl.LazyFrame:
    """`_stuck`: 1 where the value is one of a run that lasted too long for its size."""
    value, time = pl.col(name), pl.col("time")
    suspect_hours = pl.lit(None, pl.Int32)
    for steps, hours in _STUCK_HOURS[name].items():
        suspect_hours = (
            pl.when(value * 10 ** DECIMALS[name] >= steps).then(pl.lit(hours, pl.Int32)).otherwise(suspect_hours)
        )

    # A short gap, such as the daily calibration, does not end a run.
    held = value.forward_fill(limit=2).over("station")
    starts = held.ne_missing(_before(held)) | ~pl.col("_same_station_before").fill_null(False)
    row, first_row = pl.int_range(pl.len()), pl.col("_first_row")
    next_overdue = pl.when(row - first_row + 1 >= suspect_hours).then(row).backward_fill()
    known_at = pl.when(first_row.gather(next_overdue) == first_row).then(time.gather(next_overdue))

    confirmed = witnesses.highest(value) >= value / 2
    if name in _OTHER_SIZE:
        other = pl.col(_OTHER_SIZE[name])
        confirmed = confirmed.fill_null((other >= _EPISODE[_OTHER_SIZE[name]] / 2) & (other != _before(other)))
    saturated = (value >= _EPISODE[name]) & confirmed.fill_null(False)
    stuck = pl.when(value.is_not_null() & ~saturated).then(pl.col(f"{name}_stuck_known_at").is_not_null())
    return (
        frame.with_columns(_first_row=pl.when(starts).then(row).forward_fill())
        .with_columns(known_at.alias(f"{name}_stuck_known_at"))
        .with_columns(stuck.cast(pl.Float64).alias(f"{name}_stuck"))
    )


def _with_pm_ratios(frame: pl.LazyFrame, witnesses: _Witnesses) -> pl.LazyFrame:
    """`_inverted`: PM2.5 over PM10, charged to the size that strayed. `pm10_alone`: PM10 over all its witnesses."""
    fine, coarse = pl.col("pm25"), pl.col("pm10")

    def strayed(name: str) -> pl.Expr:
        log = pl.col(f"_{name}_log")
        usual = pl.coalesce(pl.mean_horizontal(witnesses.each(log)), _last(log, fine <= coarse + _PM_NOISE))
        return log - usual

    coarse_fell = (-strayed("pm10") > strayed("pm25")).fill_null(False)
    inverted = fine / (coarse + _PM_NOISE)
    # Dust is mostly coarse, so PM2.5 counts for more than a neighbour does.
    nearby = witnesses.highest(pl.max_horizontal(_around(coarse)))
    alone = coarse / pl.max_horizontal(nearby, 1.6 * fine, _PM_NOISE)
    can_compare = (witnesses.highest(coarse) + fine + _after(coarse)).is_not_null()
    return frame.with_columns(
        pm25_inverted=pl.when(~coarse_fell).then(inverted),
        pm10_inverted=pl.when(coarse_fell).then(inverted),
        pm10_alone=pl.when(coarse >= _EPISODE["pm10"], can_compare).then(alone),
        pm10_alone_known_at=pl.col("time") + HOUR,
    )
