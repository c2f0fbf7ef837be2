"""The bulletins' files: reports/DATE.html, and for a large network its cities' pages in reports/DATE/."""

import re
import shutil
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from aqcast.home import Home
from aqcast.store.files import drafts_in, put_in_place
from aqcast.store.full_disk import disk_full_explained
from aqcast.store.locking import turn


def save_bulletin(home: Home, day: date, files: Iterable[tuple[str, str]]) -> Path:
    """`files` are paths under reports/ with their text. An earlier bulletin stays until all of them are written."""
    path = home.bulletin(day)
    cities = path.with_suffix("")
    with disk_full_explained(path), drafts_in(home.reports) as drafts:
        for name, text in files:
            (drafts / name).parent.mkdir(exist_ok=True)
            (drafts / name).write_text(text, encoding="utf-8")
        with turn(home.locks, "reports"):
            if cities.is_dir():
                cities.rename(drafts / "replaced")
            if (drafts / cities.name).is_dir():
                (drafts / cities.name).rename(cities)
            put_in_place(drafts / path.name, path)
            _prune_city_pages(home)
    return path


def language_of(home: Home, day: date) -> str | None:
    """The language that the date's bulletin was last written in, if there is one."""
    path = home.bulletin(day)
    found = re.search(rb'<html lang="(zh|en)', path.read_bytes()) if path.exists() else None
    return found[1].decode() if found else None


def _prune_city_pages(home: Home) -> None:
    """By when they were written, so that an old date's pages are there once they are asked for again."""
    folders = [page.with_suffix("") for page in home.reports.glob("????-??-??.html") if page.with_suffix("").is_dir()]
    folders.sort(key=lambda folder: folder.stat().st_mtime_ns, reverse=True)
    for folder in folders[home.settings.report.keep_city_pages :]:
        shutil.rmtree(folder)
