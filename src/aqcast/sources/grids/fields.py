"""Tells which of a grid's variables are ours, and in what units."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
import xarray as xr

from aqcast.air import units
from aqcast.air.variables import VARIABLES
from aqcast.source_settings import Source
from aqcast.sources.grids.layout import GridError
from aqcast.sources.vocabulary import match_heading, match_unit

_SPELLINGS = {"micrograms/m**3": "µg/m³", "pascal": "Pa", "watts/m**2": "W/m²", "1": "fraction"}
_SPELLINGS |= dict.fromkeys(["kg kg-1", "kg kg**-1"], "kg/kg") | dict.fromkeys(["kg m-3", "kg m**-3"], "kg/m³")
# In µg/m³. Air weighs 1.1839 kg/m³ at 25 °C and 1013.25 hPa, the state at which ppb convert too.
_MASS_UNITS = {"kg/m³": 1e9, "kg/kg": 1.1839e9}
_MOST_LISTED = 8


class Field(NamedTuple):
    name: str
    variable: str
    unit: str

    def converted(self) -> pl.Expr:
        values, unit = pl.col(self.variable), self.unit
        if unit not in units.factors(self.variable):
            values, unit = values * _MASS_UNITS[unit], "µg/m³"
        return units.convert(values, self.variable, unit)


def choose_fields(dataset: xr.Dataset, names: Mapping[str, str], source: Source) -> list[Field]:
    held = {str(name).lower(): str(name) for name in dataset.data_vars if name != "TFLAG"}
    stated = {theirs.lower(): ours for theirs, ours in source.columns.items()}
    stated_units = {_ours(name)[0]: unit for name, unit in source.units.items()}
    chosen: dict[str, Field] = {}
    usual = [(theirs, ours) for ours, known in names.items() for theirs in known.split() if theirs not in stated]
    for theirs, ours in [*stated.items(), *usual]:
        if not ours:
            continue
        variable, unit = _ours(ours)
        if theirs in held and variable not in chosen:
            unit = unit or stated_units.get(variable) or str(dataset[held[theirs]].attrs.get("units", ""))
            chosen[variable] = Field(held[theirs], variable, _unit(held[theirs], variable, unit.strip()))
    if not chosen:
        raise GridError(
            f"it holds {listed(list(held.values())) or 'nothing'}, and no pollutant or weather that aqcast knows; "
            "if one has another name, give it in `columns` under [[sources]]"
        )
    return list(chosen.values())


def listed(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _ours(name: str) -> tuple[str, str | None]:
    heading = match_heading(name)
    if not heading or heading.column not in VARIABLES:
        raise GridError(f"its entry under [[sources]] names {name!r}, which is no pollutant or weather of aqcast's")
    return heading


def _unit(name: str, variable: str, written: str) -> str:
    unit = _SPELLINGS.get(written.lower()) or match_unit(written) or written
    known = [*units.factors(variable)]
    if unit not in known and not (unit in _MASS_UNITS and "µg/m³" in known):
        raise GridError(
            f"{name} is in {written!r}, but {variable} can be in {', '.join(known)}; "
            "if the file is mistaken, set `units` under [[sources]]"
        )
    return unit
