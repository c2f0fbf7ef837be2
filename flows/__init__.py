"""When things happen. The schedules in `prefect.yaml` and the commands run these same flows."""

from aqcast import telemetry

telemetry.opt_out()
