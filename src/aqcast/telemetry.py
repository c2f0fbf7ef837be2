"""Prefect and Great Expectations report usage to their makers unless told not to."""

import os

OPT_OUTS = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


def opt_out() -> None:
    """Call before either library is imported: they read these on import."""
    for name, value in OPT_OUTS.items():
        os.environ.setdefault(name, value)
