"""Lets the processes that share a home take turns. The system frees a lock when its process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


@contextmanager
def turn(folder: Path, name: str) -> Iterator[None]:
    """Wait for the lock called `name`, and hold it.

    Whoever waits holds the gate, so a long job that keeps asking again cannot starve the others.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{name}.lock")
    with FileLock(folder / f"{name}.gate"):
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def give_way(folder: Path) -> None:
    """Wait until no daily run is under way. A backfill calls this before each batch."""
    with turn(folder, "daily"):
        pass
