"""Calibrates a low-cost sensor against a reference station.

A `sensor` frame has `time` and a column for each channel, one row an hour. A `reference` frame has `time`, `pollutant`,
`reference` and `flagged_at`, which is when the checks knew that the value is bad.
"""
