"""What reading a file needs to know of a home. It needs no Prefect, so a dry run is quick."""

import hashlib
from pathlib import Path

import polars as pl

from aqcast.air.frames import STATIONS
from aqcast.home import Home
from aqcast.source_settings import Source, source_for
from aqcast.sources.deliveries import Context
from aqcast.store.database import open_database


def context_for(home: Home, path: Path, station: str | None) -> Context:
    zone, source = home.settings.timezone, source_for(path, home.settings.sources)
    stations = pl.DataFrame(schema=STATIONS.schema(zone))
    if home.database.exists():
        with open_database(home) as database:
            stations = database.select("stations")
    return Context(zone, home.today(), Source(station=station).over(source), stations)


def digest_of(content: bytes, source: Source) -> str:
    """The same content read with other settings is another load."""
    digest = hashlib.sha256(content)
    if settings := source.model_dump(exclude_defaults=True, exclude={"files"}):
        digest.update(repr(settings).encode())
    return digest.hexdigest()
