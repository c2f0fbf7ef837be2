"""Pollutants, standards, cleaning, daily values and the AQI, as functions on polars frames."""

from aqcast.air.aqi import daily_aqi, hourly_aqi
from aqcast.air.daily import city_values, daily_values, with_published
from aqcast.air.gaps import fill_gaps
from aqcast.air.hours import valid_values
from aqcast.air.standards import level_of
from aqcast.air.variables import POLLUTANTS

__all__ = [
    "POLLUTANTS",
    "city_values",
    "daily_aqi",
    "daily_values",
    "fill_gaps",
    "hourly_aqi",
    "level_of",
    "valid_values",
    "with_published",
]
