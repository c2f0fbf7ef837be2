"""The Models-3 I/O API layout, which CMAQ, its combine tool and MCIP write."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import xarray as xr
from pyproj import Proj
from pyproj.exceptions import ProjError

from aqcast.sources.grids.layout import GridError, Run

_EARTH_RADIUS = 6_370_000
_LATITUDE_LONGITUDE, _LAMBERT, _POLAR, _MERCATOR = 1, 2, 6, 7
_NAMES = {
    "so2": "so2",
    "no2": "no2",
    "pm10": "pm10 pm10_tot atotijk",
    "pm25": "pm25_tot pm25 pm2_5 atotij pmij",
    "o3": "o3",
    "co": "co",
    "temperature": "temp2 sfc_tmp",
    "humidity": "rh",
    "pressure": "prsfc",
    "wind_speed": "wspd10",
    "wind_direction": "wdir10",
    "surface_temperature": "tempg",
    "specific_humidity": "q2",
    "cloud_cover": "cfrac",
    "boundary_layer_height": "pbl pblh",
    "sensible_heat_flux": "hfx",
    "latent_heat_flux": "lh",
    "solar_radiation": "rgrnd sol_rad",
}


@dataclass(frozen=True)
class Ioapi:
    dataset: xr.Dataset
    names = _NAMES

    def runs(self) -> list[Run]:
        if not {"TSTEP", "LAY", "ROW", "COL"} <= set(self.dataset.dims):
            raise GridError("it is not a gridded IOAPI file; boundary and point files cannot be sampled")
        # A model that stops early may have flagged only the first variables of its last step.
        flags = self.dataset["TFLAG"].to_numpy()
        if not flags.size or not (flags == flags[:, :1]).all():
            raise GridError("TFLAG shows time steps that were not written; the file is incomplete")
        times = [_moment(*flag) for flag in flags[:, 0]]
        made, written = min(times), self._written()
        notes: tuple[str, ...] = ()
        if written and written <= max(times):
            made = max(made, written)
        else:
            notes = ("not known to be written before its last hour, so dated by its first",)
        fields = self.dataset.isel(LAY=0).rename(TSTEP="time", ROW="row", COL="column")
        return [Run(made, np.array(times, "datetime64[us]"), fields, notes)]

    def cells(self, latitude: np.ndarray, longitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._number("GDTYP") == _LATITUDE_LONGITUDE:
            west = self._number("XORIG")
            x, y = west + (longitude - west) % 360, latitude
        else:
            project = self._projection()
            x, y = project(longitude, latitude)
            x_centre, y_centre = project(self._number("XCENT"), self._number("YCENT"))
            x, y = x - x_centre, y - y_centre
        return self._index(y, "Y", "ROW"), self._index(x, "X", "COL")

    def _index(self, position: np.ndarray, axis: str, dimension: str) -> np.ndarray:
        size = self.dataset.sizes[dimension]
        if size != self._number(f"N{dimension}S"):
            raise GridError(f"it was cropped without updating N{dimension}S, so {axis}ORIG cannot be trusted")
        # The origin is the first cell's corner, not its centre.
        index = np.floor((position - self._number(f"{axis}ORIG")) / self._number(f"{axis}CELL"))
        return np.where((index >= 0) & (index < size), index, -1).astype(int)

    def _projection(self) -> Proj:
        kind, alpha, beta, gamma = map(self._number, ("GDTYP", "P_ALP", "P_BET", "P_GAM"))
        known: dict[float, str] = {
            _LAMBERT: f"+proj=lcc +lat_1={alpha} +lat_2={beta}",
            _POLAR: f"+proj=stere +lat_0={90 * alpha} +lat_ts={beta}",
            _MERCATOR: f"+proj=merc +lat_ts={alpha}",
        }
        if kind not in known:
            raise GridError(f"GDTYP is {kind:g}; aqcast reads 1 (lat-lon), 2 (Lambert), 6 (polar) and 7 (Mercator)")
        try:
            return Proj(f"{known[kind]} +lon_0={gamma} +R={_EARTH_RADIUS}")
        except ProjError as error:
            raise GridError(f"P_ALP, P_BET and P_GAM describe no projection ({error})") from None

    def _written(self) -> datetime | None:
        try:
            return _moment(self._number("WDATE"), self._number("WTIME"))
        except GridError:
            return None

    def _number(self, attribute: str) -> float:
        try:
            return float(self.dataset.attrs[attribute])
        except (KeyError, TypeError, ValueError):
            raise GridError(f"its IOAPI header has no number for {attribute}") from None


def _moment(day: float, clock: float) -> datetime:
    try:
        return datetime.strptime(f"{day:07.0f} {clock:06.0f}", "%Y%j %H%M%S")
    except ValueError:
        raise GridError(f"TFLAG holds {day:.0f},{clock:.0f}, which is no time; the file may be incomplete") from None
