"""Short gaps, filled for display and marked. Filled hours never count towards a daily value or an AQI."""

from typing import Literal

import polars as pl

from aqcast.air.frames import joined_names, with_floats
from aqcast.air.hours import every_hour, variables_in
from aqcast.air.wind import wind_components, wind_direction

FillMethod = Literal["neighbours", "lagrange"]


def fill_gaps(hours: pl.DataFrame, method: FillMethod = "neighbours", max_hours: int = 3) -> pl.DataFrame:
    """Every hour of each station, with gaps of up to `max_hours` filled and named in `filled`.

    `neighbours` draws a line between the hours on either side, which for one hour is their mean.
    `lagrange` fits a cubic through two hours on either side, kept within the range of those four.
    """
    variables = variables_in(hours)
    grid = every_hour(with_floats(hours, variables))
    fills = {name: _fill(pl.col(name), method, max_hours) for name in variables}
    if "wind_direction" in fills:
        components = wind_components(pl.lit(1.0), pl.col("wind_direction"))
        fills["wind_direction"] = wind_direction(*(_fill(part, method, max_hours) for part in components))
    filled = grid.lazy().select(**fills).collect()
    return grid.with_columns(
        *(pl.col(name).fill_null(filled[name]) for name in variables),
        filled=joined_names({name: pl.col(name).is_null() & filled[name].is_not_null() for name in variables}),
    )


def _fill(values: pl.Expr, method: FillMethod, max_hours: int) -> pl.Expr:
    row = pl.int_range(pl.len())
    known = pl.when(values.is_not_null()).then(row)
    before, after = known.forward_fill(), known.backward_fill()
    station = pl.col("station").rle_id()
    fillable = values.is_null() & (after - before - 1 <= max_hours) & (station.gather(before) == station.gather(after))
    estimate = _polynomial(row, [(before, values.gather(before)), (after, values.gather(after))])
    if method == "lagrange":
        points = [
            (before - 1, values.shift(1).over("station").gather(before)),
            (before, values.gather(before)),
            (after, values.gather(after)),
            (after + 1, values.shift(-1).over("station").gather(after)),
        ]
        heights = [height for _, height in points]
        estimate = (
            _polynomial(row, points).clip(pl.min_horizontal(heights), pl.max_horizontal(heights)).fill_null(estimate)
        )
    return pl.when(fillable).then(estimate.round(6))


def _polynomial(at: pl.Expr, points: list[tuple[pl.Expr, pl.Expr]]) -> pl.Expr:
    """Lagrange's polynomial through `points`; missing if any of them is."""
    total = pl.lit(0.0)
    for own, (position, term) in enumerate(points):
        for other, (other_position, _) in enumerate(points):
            if other != own:
                term = term * (at - other_position) / (position - other_position)
        total = total + term
    return total
