"""Frames on their way to and from the workers, as Parquet files."""

import uuid
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from aqcast.store.full_disk import disk_full_explained

Tables = dict[str, pl.DataFrame]


def write_tables(parent: Path, tables: Mapping[str, pl.DataFrame]) -> Path:
    """Into a new folder, so that a job that is run twice never meets its own half-written files."""
    folder = parent / uuid.uuid4().hex
    with disk_full_explained(parent):
        folder.mkdir()
        for name, rows in tables.items():
            # Each file is read once, whole, within seconds.
            rows.write_parquet(folder / f"{name}.parquet", compression="uncompressed", statistics=False)
    return folder


def read_tables(folder: Path) -> Tables:
    files = sorted(path for path in folder.iterdir() if path.suffix == ".parquet")
    return {path.stem: pl.read_parquet(path, glob=False, hive_partitioning=False).rechunk() for path in files}
