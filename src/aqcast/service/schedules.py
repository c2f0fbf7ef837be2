"""What `prefect.yaml` takes from the home. `prefect deploy` calls this as a build step."""

import os

from aqcast.errors import SettingsError
from aqcast.home import Home


def home_values() -> dict[str, str | int]:
    if not os.environ.get("AQCAST_HOME"):
        raise SettingsError("set AQCAST_HOME to the folder that these deployments are for")
    home = Home.at()
    # The last reading is complete an hour after its label, but a run takes its date from its schedule.
    morning = min(home.settings.forecast.cutoff_hour + 1, 23)
    return {
        "path": str(home.path),
        "timezone": home.settings.timezone,
        "morning_hour": morning,
        "verify_hour": (morning + 1) % 24,
    }
