"""Readers for outside files. Each returns the frames that `aqcast.air.frames` declares."""
