"""Loads files into the database, each whole or not at all."""

import hashlib
import logging
from pathlib import Path

from aqcast.errors import UnreadableFileError
from aqcast.home import Home
from aqcast.sources.deliveries import read_bytes, read_delivery
from aqcast.store import inputs
from aqcast.store.database import open_database
from aqcast.tasks.steps import count, say, step


@step(name="Load files")
def load_files(home: Home, files: list[Path]) -> dict[Path, str]:
    """Returns the cause for each file that could not be read."""
    refused = {}
    for number, path in enumerate(files, start=1):
        try:
            say(f"[{number}/{len(files)}] {path.name}: {_load(home, path)}")
        except UnreadableFileError as error:
            say(f"[{number}/{len(files)}] not loaded: {error}", logging.ERROR)
            refused[path] = str(error)
    return refused


def _load(home: Home, path: Path) -> str:
    content = read_bytes(path)
    sha256 = hashlib.sha256(content).hexdigest()
    with open_database(home, create=True) as database:
        if inputs.is_loaded(database, sha256):
            return "already loaded"
        delivery = read_delivery(path, content, home.settings.timezone, home.today())
        merged = inputs.merge(database, delivery.kind, delivery.frame, path.resolve(), sha256)
    notes = [delivery.kind.name.replace("_", " "), count(merged.new_rows, "new row")]
    if merged.changed_rows or merged.revised_values:
        notes += [count(merged.changed_rows, "changed row"), count(merged.revised_values, "revised value")]
    if repeats := len(delivery.frame) - delivery.frame.n_unique(delivery.kind.keys):
        notes.append(f"{count(repeats, 'row')} repeated within the file (the later value counts)")
    if delivery.ignored:
        notes.append(f"ignored columns: {', '.join(delivery.ignored)}")
    return ", ".join(notes)
