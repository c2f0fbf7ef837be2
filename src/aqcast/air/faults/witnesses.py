"""What can confirm a value: the hours around it, the other PM size and the neighbouring stations."""

import polars as pl

_MEMORY_HOURS = 72

# From here up, an instrument may sit at the top of its range during a real episode.
EPISODE = {"so2": 475, "no2": 280, "pm10": 350, "pm25": 250, "o3": 400, "co": 5}
OTHER_SIZE = {"pm10": "pm25", "pm25": "pm10"}


class Witnesses:
    """Reads an expression at the same hour at each station's neighbours."""

    def __init__(self, row_columns: list[str]) -> None:
        self._rows = row_columns

    def each(self, values: pl.Expr) -> list[pl.Expr]:
        return [values.gather(pl.col(row)) for row in self._rows] or [pl.lit(None, pl.Float64)]

    def highest(self, values: pl.Expr) -> pl.Expr:
        return pl.max_horizontal(self.each(values))

    def lowest(self, values: pl.Expr) -> pl.Expr:
        return pl.min_horizontal(self.each(values))


def with_neighbour_rows(grid: pl.DataFrame, neighbours: pl.DataFrame) -> tuple[pl.DataFrame, Witnesses]:
    rows, columns = grid.select("time", neighbour="station").with_row_index("row"), []
    for (rank,), pairs in neighbours.sort("rank").group_by("rank", maintain_order=True):
        columns.append(f"_neighbour_{rank}")
        found = (
            grid.select("station", "time")
            .join(pairs.select("station", "neighbour"), on="station", how="left", maintain_order="left")
            .join(rows, on=["neighbour", "time"], how="left", maintain_order="left")
        )
        grid = grid.with_columns(found["row"].alias(columns[-1]))
    return grid, Witnesses(columns)


def last_where(values: pl.Expr, condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(values).forward_fill(limit=_MEMORY_HOURS).over("station")


def before(values: pl.Expr) -> pl.Expr:
    return pl.when("_same_station_before").then(values.shift(1))


def after(values: pl.Expr) -> pl.Expr:
    return pl.when("_same_station_after").then(values.shift(-1))


def around(values: pl.Expr) -> list[pl.Expr]:
    return [before(values), values, after(values)]
