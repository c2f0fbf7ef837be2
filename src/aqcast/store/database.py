"""Opens the home's database for one process at a time, and moves frames in and out."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

import duckdb
import polars as pl

from aqcast.air.aqi import AqiRules
from aqcast.errors import NoDataError, SettingsError, StoreError
from aqcast.home import Home
from aqcast.store.files import replacing
from aqcast.store.full_disk import disk_full_explained
from aqcast.store.locking import turn

_SIGNS_OF_DAMAGE = ("not a valid DuckDB", "Corrupt database", "Could not read enough bytes", "replaying WAL")


@dataclass(frozen=True)
class Span:
    """Some stations over some dates, both ends included. None sets no bound."""

    stations: Collection[str] | None = None
    first: date | None = None
    last: date | None = None

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise SettingsError(f"the range ends on {self.last}, before it starts on {self.first}")

    def has(self, column: str = "station") -> pl.Expr:
        return pl.lit(True) if self.stations is None else pl.col(column).is_in(list(self.stations))

    def widened(self, before: timedelta, after: timedelta) -> Self:
        return replace(self, first=self.first and self.first - before, last=self.last and self.last + after)


EVERYTHING = Span()


class Database:
    """`by` names the column that a span's dates apply to; other keywords ask for equal values."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, zone: str, rules: AqiRules) -> None:
        self.connection, self.zone, self.rules = connection, zone, rules

    def select(
        self, table: str, span: Span = EVERYTHING, by: str = "date", columns: Sequence[str] = "*", **equal: object
    ) -> pl.DataFrame:
        condition, values = self._where(table, span, by, equal)
        return self.connection.sql(f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", params=values).pl()

    def delete(self, table: str, span: Span = EVERYTHING, by: str = "date", **equal: object) -> None:
        condition, values = self._where(table, span, by, equal)
        self.connection.execute(f"DELETE FROM {table} WHERE {condition}", values)

    def insert(self, table: str, rows: pl.DataFrame) -> None:
        with self._named(rows, "new_rows"):
            self.connection.execute(f"INSERT INTO {table} BY NAME FROM new_rows")

    def insert_newest_last(self, table: str, rows: pl.DataFrame, by: str, since: date) -> None:
        """DuckDB skips whole blocks by their range of dates, so the daily run then reads none of the older rows."""
        with self._named(rows, "new_rows"):
            for test in ("<", ">="):
                query = f"INSERT INTO {table} BY NAME FROM new_rows WHERE {by} {test} ?"
                self.connection.execute(query, [self._start_of(since, by)])

    def replace(
        self, table: str, rows: pl.DataFrame, span: Span = EVERYTHING, by: str = "date", **equal: object
    ) -> None:
        self.delete(table, span, by, **equal)
        self.insert(table, rows.with_columns(**{name: pl.lit(value) for name, value in equal.items()}))

    def delete_keys(self, table: str, keys: pl.DataFrame) -> None:
        matches = " AND ".join(f"{table}.{key} = old_keys.{key}" for key in keys.columns)
        with self._named(keys, "old_keys"):
            self.connection.execute(f"DELETE FROM {table} USING old_keys WHERE {matches}")

    def last_id(self, table: str, column: str) -> int:
        return int(self.connection.execute(f"SELECT coalesce(max({column}), 0) FROM {table}").fetchall()[0][0])

    def query(self, name: str, **parameters: object) -> pl.DataFrame:
        return self.connection.sql(sql_text(name), params=parameters).pl()

    @contextmanager
    def attached(self, path: Path, name: str, options: str) -> Iterator[None]:
        """Lets the block write to another file, which is whole afterwards. Commits what came before."""
        self.connection.commit()
        quoted = str(path).replace("'", "''")
        self.connection.execute(f"ATTACH '{quoted}' AS {name} ({options})")
        yield
        self.connection.execute(f"CHECKPOINT {name}; DETACH {name}")
        self.connection.begin()

    @contextmanager
    def _named(self, rows: pl.DataFrame, name: str) -> Iterator[None]:
        self.connection.register(name, rows)
        yield
        self.connection.unregister(name)

    def _where(self, table: str, span: Span, by: str, equal: dict[str, object]) -> tuple[str, list[object]]:
        tests = {f"{column} = ?": value for column, value in equal.items()}
        if span.stations is not None:
            tests[f"{'city' if 'city_' in table else 'station'} IN (SELECT unnest(?::VARCHAR[]))"] = list(span.stations)
        if span.first:
            tests[f"{by} >= ?"] = self._start_of(span.first, by)
        if span.last:
            tests[f"{by} < ?"] = self._start_of(span.last + timedelta(days=1), by)
        return " AND ".join(tests) or "true", list(tests.values())

    def _start_of(self, day: date, column: str) -> date:
        return datetime.combine(day, time(), ZoneInfo(self.zone)) if column == "time" else day


@contextmanager
def open_database(home: Home, create: bool = False) -> Iterator[Database]:
    """One transaction on the up-to-date database: all of the block is stored, or none."""
    if not create and not home.database.exists():
        raise NoDataError(f"{home.path} holds no aqcast data yet; run `aqcast ingest`, or name another --home")
    with turn(home.locks, "database"):
        try:
            if not home.database.exists():
                _create(home)
            with disk_full_explained(home.database), duckdb.connect(home.database, config=_config()) as connection:
                connection.execute("SET enable_progress_bar = false; SET TimeZone = ?", [home.settings.timezone])
                _migrate(connection, home)
                connection.begin()
                yield Database(connection, home.settings.timezone, home.settings.aqi_rules)
                connection.commit()
        except duckdb.Error as error:
            if explanation := _explain(error, home):
                raise StoreError(explanation) from error
            raise


def _config() -> dict[str, Any]:
    """Left alone, DuckDB keeps every block that it reads, up to most of the memory. Past the limit it uses disk."""
    threads = min(pl.thread_pool_size(), 8)
    return {"autoinstall_known_extensions": False, "threads": threads, "memory_limit": f"{max(threads, 2) * 400}MB"}


def _create(home: Home) -> None:
    """Made as a draft, since DuckDB cannot open a file whose creation was cut short."""
    home.inbox.mkdir(exist_ok=True)
    with replacing(home.database) as draft:
        duckdb.connect(draft, config=_config()).close()


def _explain(error: duckdb.Error, home: Home) -> str | None:
    """None for an error that is aqcast's own fault."""
    if "Could not set lock" in str(error):
        holder = re.search(r"held in (.*?\(PID \d+\))", str(error))
        return (
            f"{home.database} is open in {holder[1] if holder else 'another program'}. That file is private to "
            f"aqcast: close it there, and query {home.published} instead, which blocks nothing."
        )
    if isinstance(error, duckdb.SerializationException) or any(sign in str(error) for sign in _SIGNS_OF_DAMAGE):
        return f"{home.database} is damaged ({error}). Bring back a good backup with `aqcast restore FILE`."
    if isinstance(error, duckdb.IOException | duckdb.TransactionException | duckdb.FatalException):
        return f"{home.database}: {error}"
    return None


def log_of(database: Path) -> Path:
    """Where DuckDB keeps the changes that it has not yet written into the file."""
    return database.with_name(f"{database.name}.wal")


def sql_text(name: str) -> str:
    return (files("aqcast.sql") / "queries" / f"{name}.sql").read_text(encoding="utf-8")


def _migrate(connection: duckdb.DuckDBPyConnection, home: Home) -> None:
    scripts = {
        int(file.name[:3]): file
        for file in (files("aqcast.sql") / "migrations").iterdir()
        if file.name.endswith(".sql")
    }
    applied = connection.execute(sql_text("schema_version")).fetchall()[0][0]
    if applied > max(scripts):
        raise StoreError(
            f"{home.database} was written by a newer aqcast (schema {applied}; this one knows {max(scripts)}). "
            "Upgrade aqcast, or restore a backup made with this version."
        )
    for number in sorted(number for number in scripts if number > applied):
        connection.begin()
        connection.execute(scripts[number].read_text(encoding="utf-8"))
        connection.execute("INSERT INTO migrations VALUES (?, ?)", [number, scripts[number].name])
        connection.commit()
