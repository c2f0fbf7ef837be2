"""However the work is cut up, and whenever the inputs came, the derived tables are the same."""

from datetime import timedelta
from importlib.resources import files

import duckdb
import polars as pl
from polars.testing import assert_frame_equal

from aqcast.flows.backfill import backfill
from aqcast.flows.daily import daily
from aqcast.home import Home
from aqcast.store import inputs, staleness
from aqcast.store.database import sql_text
from builders import TODAY, at, load, network, stored

DAY = timedelta(days=1)
DERIVED = ("flags", "hourly", "daily", "city_daily", "snapshots", "run_days")


def assert_same(one, other, tables=DERIVED):
    for name in tables:
        assert_frame_equal(*(stored(home, name).sort(pl.all()) for home in (one, other)), check_exact=True)


def test_small_batches_and_short_periods(home, tmp_path, monkeypatch):
    monkeypatch.setattr(staleness, "STATION_DAYS_PER_BATCH", 210)
    monkeypatch.setattr(staleness, "_SEASON", 37 * DAY)
    monkeypatch.setattr(inputs, "_ROWS_PER_BLOCK", 100)
    load(tmp_path / "cut", **network())
    assert_same(home, tmp_path / "cut", ("readings", "runs", "stale", *DERIVED))


def test_late_and_revised_inputs_and_another_cutoff(home, tmp_path):
    given, late = network(), tmp_path / "late"
    is_late = pl.col("time").is_between(at(TODAY - 20 * DAY, 22), at(TODAY - 19 * DAY, 3))
    wrong_run = given["runs"].with_columns(pl.when(run_date=TODAY - DAY).then(-80).otherwise("o3").alias("o3"))
    late.mkdir()
    (late / "aqcast.toml").write_text("[forecast]\ncutoff_hour = 5")
    load(late, stations=given["stations"], readings=given["readings"].filter(~is_late), runs=wrong_run)
    (late / "aqcast.toml").unlink()
    load(late, stations=given["stations"])
    load(late, readings=given["readings"].filter(is_late), runs=given["runs"].filter(run_date=TODAY - DAY))
    assert_same(home, late)


def as_of_schema(number, home):
    """Puts the home's rows into a database that has had only so many migrations."""
    path = Home.at(home).database
    newer = path.rename(path.with_stem("newer"))
    with duckdb.connect(path) as older:
        older.execute(sql_text("schema_version"))
        for script in sorted((files("aqcast.sql") / "migrations").iterdir())[:number]:
            older.execute(script.read_text(encoding="utf-8"))
            older.execute("INSERT INTO migrations VALUES (?, ?)", [int(script.name[:3]), script.name])
        tables = older.sql("SELECT table_name FROM duckdb_tables() WHERE table_name <> 'migrations'").fetchall()
        older.execute(f"ATTACH '{newer}' AS newer (READ_ONLY)")
        for (table,) in tables:
            older.execute(f"INSERT INTO {table} FROM newer.{table}")


def test_a_home_from_before_the_summaries_opens_whole_and_forecasts_the_same(home, trained_home):
    issued = daily(TODAY, str(home))
    as_of_schema(9, home)
    assert stored(home, "snapshots").is_empty()
    assert backfill(TODAY, TODAY, home=str(home), dry_run=True).windows["action"].to_list() == ["write"]
    assert_frame_equal(daily(TODAY, str(home)), issued, check_exact=True)
    assert len(stored(home, "issues")) == 1
    assert_same(home, trained_home, ("readings", "runs", "models", *DERIVED))
