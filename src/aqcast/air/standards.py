"""The AQI standards, as dated data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from aqcast.errors import SettingsError

INDEX_STEPS = (0, 50, 100, 150, 200, 300, 400, 500)
LEVEL_TOPS = (50, 100, 150, 200, 300)
LEVEL_NAMES = ("excellent", "good", "light", "moderate", "heavy", "severe")
LEVEL_COLOURS = ("#00e400", "#ffff00", "#ff7e00", "#ff0000", "#99004c", "#7e0023")
PRIMARY_ABOVE = 50
POLLUTED_ABOVE = 100

# The concentration at each of INDEX_STEPS. Past the end of a row, its last index holds.
Breakpoints = Mapping[str, tuple[float, ...]]


@dataclass(frozen=True)
class Edition:
    name: str
    since: date
    daily: Breakpoints
    hourly: Breakpoints
    # Past the end of the 8-hour O3 and hourly SO2 rows, the other averaging period's index stands in.
    has_stand_ins: bool
    lists_exceeding: bool


_PM_2012 = {"pm10": (0, 50, 150, 250, 350, 420, 500, 600), "pm25": (0, 35, 75, 115, 150, 250, 350, 500)}
_PM_2026 = {"pm10": (0, 50, 120, 250, 350, 420, 500, 600), "pm25": (0, 35, 60, 115, 150, 250, 350, 500)}

HJ_633_2012 = Edition(
    name="HJ 633-2012",
    since=date.min,
    daily={
        "so2": (0, 50, 150, 475, 800, 1600, 2100, 2620),
        "no2": (0, 40, 80, 180, 280, 565, 750, 940),
        "o3": (0, 100, 160, 215, 265, 800),
        "co": (0, 2, 4, 14, 24, 36, 48, 60),
        **_PM_2012,
    },
    hourly={
        "so2": (0, 150, 500, 650, 800),
        "no2": (0, 100, 200, 700, 1200, 2340, 3090, 3840),
        "o3": (0, 160, 200, 300, 400, 800, 1000, 1200),
        "co": (0, 5, 10, 35, 60, 90, 120, 150),
        **_PM_2012,
    },
    has_stand_ins=True,
    lists_exceeding=True,
)
HJ_633_2026 = replace(
    HJ_633_2012,
    name="HJ 633-2026",
    since=date(2026, 3, 1),
    daily={**HJ_633_2012.daily, **_PM_2026},
    hourly={**HJ_633_2012.hourly, **_PM_2026},
    has_stand_ins=False,
    lists_exceeding=False,
)

BY_DATE = "HJ 633"
STANDARDS = {BY_DATE: (HJ_633_2012, HJ_633_2026), HJ_633_2012.name: (HJ_633_2012,), HJ_633_2026.name: (HJ_633_2026,)}


def editions(standard: str) -> tuple[Edition, ...]:
    """The editions that `standard` names, oldest first. Case, spaces and hyphens do not matter."""
    for name, found in STANDARDS.items():
        if _bare(name) == _bare(standard):
            return found
    raise SettingsError(f"unknown standard {standard!r}; choose from {', '.join(STANDARDS)}")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
