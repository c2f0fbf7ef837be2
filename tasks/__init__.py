"""One step each: read, call the library, write."""

from aqcast import telemetry

telemetry.opt_out()
