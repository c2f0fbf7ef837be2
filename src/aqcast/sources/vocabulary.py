"""The one vocabulary by which every header is matched to a column and a unit."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

_NAMES = {
    "station": "site stationid stationcode siteid sitecode watchpoint 地点 站点 监测点 站点编码 站点编号 监测点编码",
    "time": "datetime timestamp timepoint validtime 时间 监测时间 预测时间 预报时间",
    "date": "日期 监测日期",
    "year": "年",
    "month": "月",
    "day": "日",
    "hour": "小时 时",
    "run_date": "runtime inittime 模型运行日期 起报日期 起报时间",
    "name": "stationname sitename positionname 名称 站点名称 监测点名称",
    "city": "area 城市",
    "reference": "referencestation 参比站 参比站点",
    "latitude": "lat 纬度",
    "longitude": "lon lng long 经度",
    "x_km": "",
    "y_km": "",
    "so2": "sulphurdioxide sulfurdioxide 二氧化硫",
    "no2": "nitrogendioxide 二氧化氮",
    "pm10": "可吸入颗粒物",
    "pm25": "细颗粒物",
    "o3": "ozone 臭氧",
    "o3_1h": "",
    "o3_8h": "o38hmax o3最大八小时滑动平均 o3最大8小时滑动平均 o38小时 臭氧8小时",
    "so2_24h": "",
    "co": "carbonmonoxide 一氧化碳",
    "temperature": "temp airtemperature temperature2m t2 温度 气温 近地2米温度",
    "humidity": "rh relativehumidity relativehumidity2m 湿度 相对湿度",
    "dew_point": "dewp dewpoint2m 露点 露点温度",
    "pressure": "pres airpressure surfacepressure 气压 大气压 压强",
    "wind_speed": "ws wspm windspeed10m 风速 近地风速 近地10米风速",
    "wind_direction": "wd winddir winddirection10m 风向 近地风向 近地10米风向",
    "surface_temperature": "skintemperature 地表温度",
    "specific_humidity": "比湿",
    "rain": "precipitation rainfall 雨量 降水量",
    "cloud_cover": "cloud cloudfraction 云量",
    "boundary_layer_height": "pbl pblh blh pblheight 边界层高度",
    "sensible_heat_flux": "感热通量",
    "latent_heat_flux": "潜热通量",
    "longwave_radiation": "长波辐射",
    "shortwave_radiation": "短波辐射",
    "solar_radiation": "地面太阳能辐射",
}

# Columns that hold a variable over another averaging period.
AVERAGES = {"o3_1h": "o3", "o3_8h": "o3", "so2_24h": "so2"}

# GBK has no µ, ² or ³, so a `?` may have taken their place.
_UNITS = {
    "µg/m³": r"([μu?]|micro|mc)g(/?m[3?]?|m-3)|微克/立方米",
    "mg/m³": r"mg(/?m[3?]?|m-3)|毫克/立方米",
    "ppb": r"ppbv?|nmol/mol",
    "ppm": r"ppmv?|[μu]mol/mol",
    "°C": r"(°|deg|\?)?c|celsius|摄氏度",
    "°F": r"(°|deg)?f",
    "K": r"k|kelvin",
    "%": r"%(rh)?|percent",
    "fraction": r"fraction|0-1",
    "hPa": r"hpa|mbar|mb|百帕",
    "kPa": r"kpa|千帕",
    "Pa": r"pa",
    "m/s": r"m/s|ms-1|米/秒",
    "km/h": r"km/?h|kph",
    "kn": r"kn|kt|knots?",
    "mph": r"mph",
    "°": r"°|deg(rees?)?|度",
    "kg/kg": r"kg/kg",
    "g/kg": r"g/kg",
    "mm": r"mm|毫米",
    "m": r"m|米",
    "km": r"km",
    "W/m²": r"w/?m[2?]?|wm-2",
}


def bare(name: str) -> str:
    """The name without case, width, punctuation or words for "concentration"."""
    return re.sub(r"[\W_]|(监测|实测|小时平均|日均|平均(?=浓度))?浓度|concentration", "", _folded(name))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().strip()


_COLUMNS = {bare(alias): column for column, aliases in _NAMES.items() for alias in [column, *aliases.split()]}


class Heading(NamedTuple):
    column: str
    unit: str | None


def match_heading(text: str, stated: Mapping[str, str] | None = None) -> Heading | None:
    """The column that a header cell names, or None. A unit that we do not know is returned as written.

    `stated` maps header cells to the names that they stand for.
    """
    text = _folded(text)
    for theirs, ours in (stated or {}).items():
        if _folded(theirs) == text:
            heading, brackets = match_heading(ours), re.search(r"[(\[](.*)[)\]]$", text)
            return heading and heading._replace(unit=heading.unit or (match_unit(brackets[1]) if brackets else None))
    if column := _COLUMNS.get(bare(text)):
        return Heading(column, None)
    if bracketed := re.fullmatch(r"(.+)[(\[](.*)[)\]]", text):
        column = _COLUMNS.get(bare(bracketed[1]))
        return Heading(column, match_unit(bracketed[2]) or bracketed[2]) if column else None
    for gap in re.finditer(r"[\s_,/]", text):
        column, unit = _COLUMNS.get(bare(text[: gap.start()])), match_unit(text[gap.end() :])
        if column and unit:
            return Heading(column, unit)
    return None


def is_ignored(text: str, stated: Mapping[str, str]) -> bool:
    return any(_folded(theirs) == _folded(text) and not ours for theirs, ours in stated.items())


def match_unit(text: str) -> str | None:
    text = re.sub(r"[\s_^*·]", "", _folded(text)).replace("−", "-")
    return next((unit for unit, spellings in _UNITS.items() if re.fullmatch(spellings, text)), None)
