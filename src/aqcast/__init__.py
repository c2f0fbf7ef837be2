"""Air-quality forecasts, corrected from the stations' own readings. The Python API is `aqcast.air`."""
