"""The European and the global forecasts of the Copernicus Atmosphere Monitoring Service."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import ClassVar

import numpy as np
import xarray as xr

from aqcast.sources.grids.layout import GridError, Run

# Both products take up to this long from their base time to be published.
_PUBLISHED_AFTER = timedelta(hours=10)
_LOWEST_MODEL_LEVEL = 137
# Coordinates are stored in 32 bits, which must not open a crack between two cells.
_SLACK = 1e-4


@dataclass(frozen=True)
class _Cams:
    dataset: xr.Dataset
    cell_degrees: ClassVar[float]

    def cells(self, latitude: np.ndarray, longitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._nearest("latitude", latitude), self._nearest("longitude", longitude)

    def _nearest(self, axis: str, places: np.ndarray) -> np.ndarray:
        centres = self.dataset[axis].to_numpy().astype(float)
        width = np.median(_degrees_apart(centres[1:], centres[:-1])) if len(centres) > 1 else self.cell_degrees
        apart = _degrees_apart(places[:, None], centres)
        return np.where(apart.min(axis=1) <= width / 2 + _SLACK, apart.argmin(axis=1), -1)

    def _surface(self, dimension: str, level: int) -> xr.Dataset:
        fields = self.dataset.rename(latitude="row", longitude="column")
        if dimension not in fields.variables:
            return fields
        if level not in fields[dimension].to_numpy():
            raise GridError(f"it lacks the surface; download it with {dimension} {level}")
        return fields.sel({dimension: level}) if dimension in fields.dims else fields


class CamsEurope(_Cams):
    cell_degrees = 0.1
    names: ClassVar = {name: f"{name}_conc" for name in ("so2", "no2", "pm10", "o3", "co")} | {"pm25": "pm2p5_conc"}

    def runs(self) -> list[Run]:
        time = self.dataset["time"]
        stated = re.search(r"FORECAST time from (\d{8})", str(time.attrs.get("long_name")))
        if not stated or time.attrs.get("units") != "hours":
            raise GridError("its time is not in hours from a forecast's base date; an analysis is not a model run")
        base = datetime.strptime(stated[1], "%Y%m%d")
        if np.ptp(time.to_numpy()) > 96:
            raise GridError("it spans more than a forecast's 96 hours; download one base date to a file")
        return [_run(base, time, self._surface("level", 0))]


class CamsGlobal(_Cams):
    cell_degrees = 0.4
    names: ClassVar = {name: name for name in ("so2", "no2", "pm10", "co")} | {
        "pm25": "pm2p5",
        "o3": "go3",
        "temperature": "t2m",
        "pressure": "sp",
        "boundary_layer_height": "blh",
    }

    def runs(self) -> list[Run]:
        if "pressure_level" in self.dataset.variables:
            raise GridError(f"it is on pressure levels; download it with model_level {_LOWEST_MODEL_LEVEL}")
        if self.dataset["forecast_period"].attrs.get("units") != "hours":
            raise GridError("its forecast_period is not in hours")
        fields = self._surface("model_level", _LOWEST_MODEL_LEVEL).rename(forecast_period="time")
        bases = xr.decode_cf(self.dataset[["forecast_reference_time"]])["forecast_reference_time"].to_numpy()
        return [
            _run(base, fields["time"], fields.isel(forecast_reference_time=at, missing_dims="ignore"))
            for at, base in enumerate(np.atleast_1d(bases).astype("datetime64[us]").tolist())
        ]


def _run(base: datetime, hours: xr.DataArray, fields: xr.Dataset) -> Run:
    minutes = np.rint(hours.to_numpy().astype(float) * 60).astype("timedelta64[m]")
    return Run(base + _PUBLISHED_AFTER, np.datetime64(base, "us") + minutes, fields)


def _degrees_apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.abs((one - other + 180) % 360 - 180)
