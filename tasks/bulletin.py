"""Writes a date's bulletin. It needs no Prefect, so `aqcast report` starts quickly."""

from datetime import date
from pathlib import Path

from aqcast.home import Home
from aqcast.report.bulletin.assembly import bulletin_files
from aqcast.report.bulletin.material import Material
from aqcast.sources.simulation import PREFIX
from aqcast.store.bulletin import read_bulletin_tables
from aqcast.store.reports import save_bulletin


def write_bulletin(home: Home, day: date, language: str | None = None) -> Path:
    settings, tables = home.settings, read_bulletin_tables(home, day)
    material = Material(
        day=day,
        cutoff_hour=settings.forecast.cutoff_hour,
        rules=settings.aqi_rules,
        advice=settings.advice,
        simulated=tables["forecasts"]["station"]["station"].str.starts_with(PREFIX).any(),
        **tables,
    )
    return save_bulletin(home, day, bulletin_files(material, language or settings.report.language))
