"""Which features each pollutant's model uses."""

from typing import NamedTuple

from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.features.readings import SEEN_WEATHER
from aqcast.forecast.features.runs import CHANGING_WEATHER, DERIVED_WEATHER, LEADING_WEATHER
from aqcast.forecast.run_days import RUN_WEATHER


class Inputs(NamedTuple):
    """The features of one pollutant's model, by how its linear part uses them. The trees get all."""

    steady: list[str]
    fading: list[str]  # about the present: these count for less with each lead day
    delayed: list[str]  # a second term for the days after today, where no run says what the present leads to
    context: list[str]  # not anomalies: for the trees alone

    @property
    def terms(self) -> list[str]:
        """The feature behind each of the line's terms."""
        return [*self.steady, *self.fading, *self.delayed]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.steady, *self.fading, *self.context]))


def inputs_for(pollutant: str, with_run: bool) -> Inputs:
    own = ("yesterday", "evening", "morning", "latest", "last", "near_evening", "near_last", "upwind")
    steady = [f"{pollutant}_{name}" for name in ("yesterday", "season", "near_latest")] + ["weekend"]
    fading = [f"{pollutant}_{name}" for name in own]
    fading += [f"{other}_near_{part}" for other in POLLUTANTS for part in ("yesterday", "latest")]
    context = ["lead_day", f"{pollutant}_level"]
    if not with_run:
        fading += [f"seen_{name}{form}" for name in SEEN_WEATHER for form in ("", "_change")]
        context += [f"seen_{name}_value" for name in ("humidity", "wind_speed", "wind_east", "wind_north")]
        fading += [f"{pollutant}_morning_gap", f"{pollutant}_latest_gap"]
        return Inputs([*steady, f"{pollutant}_run_last_day", "season_sine", "season_cosine"], fading, fading, context)
    steady += [f"{pollutant}_run{name}" for name in ("", "_previous", "_day_before", "_season", "_night", "_evening")]
    steady += [f"{other}_run_{part}" for other in POLLUTANTS for part in ("near", "afternoon")]
    steady += ["run_oxidant", *(f"run_{name}" for name in (*RUN_WEATHER, *DERIVED_WEATHER))]
    steady += [f"run_{name}_change" for name in CHANGING_WEATHER]
    fading += [f"{pollutant}_run_yesterday", f"{pollutant}_run_latest"]
    fading += [f"run_{name}_yesterday" for name in LEADING_WEATHER]
    context += [f"{pollutant}_run_bias", *(f"run_{name}_value" for name in LEADING_WEATHER)]
    return Inputs(steady, fading, [], context)
