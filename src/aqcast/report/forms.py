"""The tables that Chinese forecasting centres hand in, with their headings and rounding."""

import polars as pl

from aqcast.air.arithmetic import round_to_steps
from aqcast.air.standards import HjEdition, newest
from aqcast.air.variables import DECIMALS, POLLUTANTS, VARIABLES

_NAMES = {
    "so2": "二氧化硫(SO2)",
    "no2": "二氧化氮(NO2)",
    "pm10": "可吸入颗粒物(PM10)",
    "pm25": "细颗粒物(PM2.5)",
    "o3": "臭氧(O3)",
    "co": "一氧化碳(CO)",
}
_DAILY_ORDER = ("so2", "no2", "pm10", "co", "o3", "pm25")
_LEVELS = ("一级", "二级", "三级", "四级", "五级", "六级")
_COLOURS = {
    "#00e400": "绿色",
    "#ffff00": "黄色",
    "#ff7e00": "橙色",
    "#ff0000": "红色",
    "#99004c": "紫色",
    "#8f3f97": "紫色",
    "#7e0023": "褐红色",
}


def forecast_form(forecasts: pl.DataFrame, place: str, standard: str) -> pl.DataFrame:
    """From final forecasts. The columns after 首要污染物 say when a row was issued, and whose it is."""
    return forecasts.select(
        pl.col("target_date").alias("预报日期"),
        pl.col(place).alias("地点"),
        *(_concentration(name, standard) for name in POLLUTANTS),
        pl.col("aqi").alias("AQI"),
        _primary(),
        pl.col("issue_date").alias("发布日期"),
        pl.when(pl.col("amended_by").is_null()).then(pl.lit("客观预报")).otherwise(pl.lit("人工订正")).alias("来源"),
        pl.col("amended_by").alias("订正人"),
        pl.col("amended_reason").alias("订正理由"),
        pl.col("machine_aqi").alias("订正前AQI"),
    )


def daily_form(days: pl.DataFrame, place: str, standard: str) -> pl.DataFrame:
    """The daily report: each concentration beside its IAQI, and then the AQI with its level."""
    levels, level = newest(standard).levels, pl.col("level") - 1
    return days.sort("date", place).select(
        pl.col("date").alias("日期"),
        pl.col(place).alias("城市名称" if place == "city" else "监测点位名称"),
        *(
            column
            for name in _DAILY_ORDER
            for column in (
                _concentration(name, standard),
                pl.col(f"iaqi_{name}").alias(f"{VARIABLES[name].label}分指数"),
            )
        ),
        pl.col("aqi").alias("AQI"),
        _primary(),
        pl.lit(pl.Series(_LEVELS)).gather(level).alias("空气质量指数级别"),
        pl.lit(pl.Series([each.chinese for each in levels])).gather(level).alias("空气质量指数类别"),
        pl.lit(pl.Series([_COLOURS[each.colour] for each in levels])).gather(level).alias("颜色"),
    )


def _concentration(name: str, standard: str) -> pl.Expr:
    """HJ 633 rounds half to even. The US EPA truncates in units of its own, so its values keep two decimals."""
    edition = newest(standard)
    decimals = DECIMALS[name] if isinstance(edition, HjEdition) else 2
    steps = round_to_steps(pl.col(name), decimals)
    peak = edition.peaks.get(name)
    period = f"最大{peak.hours}小时{'滑动' if peak.hours > 1 else ''}平均" if peak else ""
    heading = f"{VARIABLES[name].label}{period}({VARIABLES[name].unit})"
    return ((steps / 10**decimals).round(decimals) if decimals else steps).alias(heading)


def _primary() -> pl.Expr:
    """Empty where there is no AQI, since 无 says that the air is clean."""
    names = pl.col("primary_pollutants").str.replace_many(_NAMES | {"+": "、"})
    return pl.when(pl.col("aqi").is_not_null()).then(names.fill_null("无")).alias("首要污染物")
