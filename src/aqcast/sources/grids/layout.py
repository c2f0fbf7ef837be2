"""What each gridded format has to tell about a file."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple, Protocol

import numpy as np
import xarray as xr


class GridError(Exception):
    """Why a grid cannot be read. The reader adds the file's name."""


class Run(NamedTuple):
    """`fields` are at the surface, with the dimensions time, row and column. Times are UTC."""

    made: datetime
    times: np.ndarray
    fields: xr.Dataset
    notes: tuple[str, ...] = ()


class Layout(Protocol):
    @property
    def names(self) -> Mapping[str, str]:
        """For each of our variables, the format's names for it in lower case, the preferred one first."""

    def runs(self) -> list[Run]: ...

    def cells(self, latitude: np.ndarray, longitude: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column that hold each place; one of them is -1 outside the grid."""
