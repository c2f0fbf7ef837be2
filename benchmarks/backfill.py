"""The referee's backfill on the contest data, beside the referee's own mlforecast."""

import sys
import warnings
from collections.abc import Iterator
from importlib import import_module

import pandas as pd
import polars as pl

from aqcast.air import POLLUTANTS, daily_aqi
from benchmarks.bench import Bench, Row, seconds, timed

WORK = "`backfill` of the referee's period, real data"


def measure(bench: Bench) -> Iterator[Row]:
    data, home, out = bench.shared / "data" / "contest-2021", bench.folder / "contest", bench.folder / "out.parquet"
    if not data.is_dir():
        yield Row(WORK, "skipped: no real data")
        return
    sys.path.append(str(bench.shared / "referee"))
    peers, raw, seen = import_module("peers"), {}, {}
    for path in sorted(data.glob("*_obs_hourly.csv")):
        station, hours = peers.read_hourly(path)
        seen[station] = peers.daily(hours)
        raw[station] = peers.by_day(peers.read_runs(path.with_name(path.name.replace("_obs_", "_forecast_"))))
    runs, days = pd.concat(raw, names=["station"]), pd.concat(seen, names=["station", "target_date"])
    with warnings.catch_warnings(action="ignore"):
        rival_seconds, theirs = timed(lambda: peers.stock_mlforecast(runs, days))

    bench.aqcast("ingest", data, "--home", home)
    last = runs.index.get_level_values("issue_date").max() - pd.Timedelta(days=1)
    usage = bench.aqcast("backfill", "--from", peers.FIRST_ISSUE.date(), "--to", last.date(), "--home", home)
    bench.aqcast("export", "hindcasts", "--out", out, "--home", home)

    keys = ["station", "issue_date", "target_date"]
    cases = (
        _with_aqi(runs.reset_index())
        .select(keys)
        .join(pl.read_parquet(out).select(*keys, ours="aqi"), on=keys)
        .join(_with_aqi(theirs.reset_index()).select(*keys, theirs="aqi"), on=keys)
        .join(_with_aqi(days.dropna().reset_index()).select("station", "target_date", "aqi"), on=keys[::2])
    )
    our_error, their_error = cases.select((pl.col("ours", "theirs") - pl.col("aqi")).abs().mean()).row(0)
    yield Row(
        WORK,
        f"{seconds(usage.seconds)}, AQI MAE {our_error:.1f}",
        f"mlforecast {seconds(rival_seconds)}, {their_error:.1f}: {rival_seconds / usage.seconds:.1f}×",
        "1×; the goal is 2×",
        usage.seconds <= rival_seconds and our_error < their_error,
    )


def _with_aqi(rows: pd.DataFrame) -> pl.DataFrame:
    table = pl.from_pandas(rows).select("station", pl.selectors.ends_with("_date").dt.date(), *POLLUTANTS)
    return daily_aqi(table, date="target_date")
