"""What is valid. Great Expectations judges the suites, and their failing rows become the flags."""

from aqcast import telemetry

telemetry.opt_out()
