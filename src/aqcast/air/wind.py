"""Wind as a vector. A direction is where the wind comes from, in degrees clockwise from north."""

import polars as pl


def wind_components(speed: pl.Expr, direction: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """How much of the wind comes from the east, and from the north."""
    return speed * direction.radians().sin(), speed * direction.radians().cos()


def wind_direction(from_east: pl.Expr, from_north: pl.Expr) -> pl.Expr:
    """The direction of a vector; a calm has none."""
    degrees = pl.arctan2(from_east, from_north).degrees()
    return pl.when((from_east != 0) | (from_north != 0)).then((degrees.round(2) % 360).round(2))


def with_wind_components(frame: pl.DataFrame) -> pl.DataFrame:
    east, north = wind_components(pl.col("wind_speed"), pl.col("wind_direction"))
    return frame.with_columns(wind_east=east, wind_north=north)
