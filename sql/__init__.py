"""Numbered migrations and named queries, read by `aqcast.store`."""
