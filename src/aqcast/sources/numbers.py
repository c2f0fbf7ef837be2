"""Reads a column of numbers, however they were typed."""

import polars as pl

from aqcast.sources.sheets import Sheet

MISSING_WORDS = ("—", "——", "–", "-", "--", "---", "/", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "缺测")
MISSING_NUMBERS = (-999.0, -999.9, -999.99, -9999.0)
_COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_COMPASS_CHINESE = "北 北东北 东北 东东北 东 东东南 东南 南东南 南 南西南 西南 西西南 西 西西北 西北 北西北"
COMPASS_POINTS = {
    point + suffix: str(index * 22.5)
    for points, suffix in [(_COMPASS, ""), (_COMPASS_CHINESE, ""), (_COMPASS_CHINESE, "风")]
    for index, point in enumerate(points.split())
} | dict.fromkeys(["c", "calm", "静风"], "nan")


def read_numbers(sheet: Sheet, position: int, words: dict[str, str] | None = None) -> pl.Series:
    """The column as floats. `words` gives the number that a word stands for."""
    cells = sheet.cells[str(position)]
    if cells.dtype == pl.Float32 or not cells.dtype.is_numeric():
        # As text, a 32-bit 0.85 stays 0.85 and does not become 0.8500000238.
        if cells.dtype.is_nested():
            raise sheet.fault(None, f"column {sheet.header[position]!r} holds {cells.dtype}, not numbers")
        cells = cells.cast(pl.String)
    if sheet.decimal_comma and cells.dtype == pl.String:
        may_be_thousands = cells.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$")
        if not cells.filter(~may_be_thousands).str.contains(".", literal=True).any():
            sheet.refuse_first(may_be_thousands, position, "is ambiguous: the point may mark decimals or thousands")
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        text = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
        text = text.replace(dict.fromkeys(["", *MISSING_WORDS], "nan") | (words or {}))
        text = _with_decimal_points(sheet, position, text.str.replace_all("−", "-"))
        numbers = text.cast(pl.Float64, strict=False)
        sheet.refuse_first(numbers.is_null() & text.is_not_null(), position, "is not a number")
    sheet.refuse_first(numbers.is_infinite(), position, "is not a finite number")
    return numbers.fill_nan(None).replace(list(MISSING_NUMBERS), None)


def _with_decimal_points(sheet: Sheet, position: int, text: pl.Series) -> pl.Series:
    text = text.str.replace_all(r"(\d)[ '’](\d{3})", "${1}${2}")
    has_comma = text.str.contains(",", literal=True)
    if not has_comma.any():
        return text
    could_be_thousands = text.str.contains(r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$")
    if text.filter(has_comma).str.contains(r",.*\.").any():
        sheet.refuse_first(has_comma & ~could_be_thousands, position, "is not a number")
        return text.str.replace_all(",", "")
    if not sheet.decimal_comma and could_be_thousands.filter(has_comma).all():
        sheet.refuse_first(has_comma, position, "is ambiguous: the comma may mark decimals or thousands")
    if text.str.contains(r"\.\d{3},").any():
        text = text.str.replace_all(r"\.(\d{3})", "${1}")
    return text.str.replace(",", ".", literal=True)
