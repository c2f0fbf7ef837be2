"""The copy of the database that people query. aqcast replaces it whole and never opens it, so nobody waits."""

from pathlib import Path

from aqcast.home import Home
from aqcast.store.amendments import AMENDABLE, amended_rows
from aqcast.store.database import EVERYTHING, Database, log_of, open_database, sql_text
from aqcast.store.files import clear_abandoned_drafts, replacing
from aqcast.store.tables import TABLES

# Small, so always copied whole.
_LISTS = ("stations", "models", "verdicts", "model_decisions", "issues", "loads")
# A client cannot open a format that is newer than itself.
_OLDEST_CLIENT = "v1.0.0"


def refresh(home: Home) -> bool:
    """Publish the database as it stands. False if the copy was current already."""
    stamp = home.database.with_name("published.stamp")
    for folder in (home.path, home.database.parent, home.models, home.exchange):
        clear_abandoned_drafts(folder)
    with open_database(home) as database:
        if stamp.exists() and stamp.read_text(encoding="utf-8") == _fingerprint(home):
            return False
        with replacing(home.published) as draft:
            with database.attached(draft, "published", f"STORAGE_VERSION '{_OLDEST_CLIENT}'"):
                _copy_tables(database, home.settings.published.max_rows)
            # Left by someone who wrote to the old copy. DuckDB would apply it to the new one.
            log_of(home.published).unlink(missing_ok=True)
        with replacing(stamp) as draft:
            draft.write_text(_fingerprint(home), encoding="utf-8")
    return True


def _copy_tables(database: Database, max_rows: int) -> None:
    execute = database.connection.execute
    for name in _LISTS:
        execute(f"CREATE TABLE published.{name} AS FROM {name}")
    execute("CREATE TABLE published.contents (table_name VARCHAR, complete BOOLEAN, starts_after VARCHAR)")
    for name, table in TABLES.items():
        query = sql_text("newest_left_out").format(table=name, dated_by=table.dated_by)
        left_out = execute(query, [max_rows]).fetchall()[0][0]
        condition, values = (f"{table.dated_by} > ?", [left_out]) if left_out else ("true", [])
        execute(f"CREATE TABLE published.{name} AS FROM {_final(database, name)} WHERE {condition}", values)
        execute("INSERT INTO published.contents VALUES (?, ?, ?)", [name, left_out is None, left_out])


def _final(database: Database, name: str) -> str:
    """The table to copy: for forecasts, with the amended rows in place of the machine's."""
    if name not in AMENDABLE:
        return name
    database.connection.register("amended", amended_rows(database, EVERYTHING, AMENDABLE[name]))
    untouched = f"FROM {name} ANTI JOIN amended USING ({AMENDABLE[name]}, issue_date, target_date)"
    return f"({untouched} UNION ALL BY NAME FROM amended)"


def _fingerprint(home: Home) -> str:
    """Changes with any write to either database. DuckDB leaves a file untouched while it is only read."""
    paths = (home.database, log_of(home.database), home.published)
    return repr(([_state(path) for path in paths], home.settings.published, list(TABLES)))


def _state(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
