"""Opens a file as a sheet: a header, and cells that remember their line."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from bs4.dammit import UnicodeDammit

from aqcast.errors import UnreadableFileError
from aqcast.sources.vocabulary import match_heading

LINE = "line"
# Spreadsheets and archives are listed so that one in a folder is refused, not passed over in silence.
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".xls", ".gz", ".zip")
# Tried in this order after any byte-order mark: statistical detection misreads short files.
_ENCODINGS = ["utf-8", "gb18030", "windows-1252"]
_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 30


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Sequence[str]
    header_line: int | None
    cells: pl.DataFrame  # LINE, then one column for each header cell, named by its position
    decimal_comma: bool = False

    def fault(self, line: int | None, cause: str) -> UnreadableFileError:
        place = "" if line is None else f", {'line' if self.header_line else 'row'} {line}"
        return UnreadableFileError(f"{self.path}{place}: {cause}")

    def refuse_first(self, bad: pl.Series, position: int, cause: str) -> None:
        """Raise for the first bad row, quoting its cell in the column at `position`."""
        if bad.any():
            line, cell = self.cells.filter(bad).select(LINE, str(position)).row(0)
            shown = "an empty cell" if cell is None else repr(str(cell)[:60])
            raise self.fault(line, f"{shown} in column {self.header[position]!r} {cause}")


def open_sheet(path: Path, content: bytes) -> Sheet:
    if content.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        return _open_parquet(path, content)
    text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise UnreadableFileError(f"{path}: this is neither Parquet nor text in UTF-8, UTF-16 or GB18030")
    return _open_text(path, text.replace("\r\n", "\n").replace("\r", "\n"))


def _open_parquet(path: Path, content: bytes) -> Sheet:
    try:
        frame = pl.read_parquet(content)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise UnreadableFileError(f"{path}: the Parquet file is damaged or incomplete ({error})") from None
    cells = frame.rename({name: str(position) for position, name in enumerate(frame.columns)})
    return Sheet(path, frame.columns, None, cells.with_row_index(LINE, offset=1))


def _open_text(path: Path, text: str) -> Sheet:
    if not text.strip():
        raise UnreadableFileError(f"{path}: the file is empty")
    *top, _ = (text + "\n").split("\n", _HEADER_WITHIN_LINES)
    candidates = [(number, mark) for number in range(len(top)) for mark in _SEPARATORS]
    above, separator = max(candidates, key=lambda at: known_headings(_split(top[at[0]], at[1])))
    header = _split(top[above], separator)
    sheet = Sheet(path, header, above + 1, pl.DataFrame())
    if not known_headings(header):
        raise sheet.fault(1, "no header with a known column, such as station, time or pm25")

    body = text[sum(len(line) + 1 for line in top[: above + 1]) :]
    try:
        cells = pl.read_csv(
            body.encode(),
            has_header=False,
            separator=separator,
            schema={str(position): pl.String for position in range(len(header))},
            raise_if_empty=False,
        ).with_row_index(LINE, offset=above + 2)
        is_regular = body.count(separator) == len(cells) * (len(header) - 1) and body.count("\n") <= len(cells)
    except pl.exceptions.PolarsError:
        is_regular = False
    if not is_regular:
        cells = _read_line_by_line(sheet, body, separator)
    decimal_comma = separator == ";" and re.search(r"(?m)(^|;)\s*\"?-?[\d.]+,\d+\"?\s*(;|$)", body) is not None
    return Sheet(path, header, above + 1, without_empty_rows(cells), decimal_comma=decimal_comma)


def _read_line_by_line(sheet: Sheet, body: str, separator: str) -> pl.DataFrame:
    """polars pads short rows and counts no lines, so a file with uneven rows is read the slow way."""
    width, above = len(sheet.header), sheet.header_line or 0
    named = max(position for position, name in enumerate(sheet.header) if name) + 1
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    rows: list[list[object]] = []
    line = above + 1
    try:
        for row in reader:
            if "".join(row).strip():
                if len(row) < named or "".join(row[width:]).strip():
                    raise sheet.fault(line, f"the header has {named} cells, and this row {len(row)}")
                rows.append([line, *row[:width], *[None] * (width - len(row))])
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise sheet.fault(line, f"a quote is misplaced or never closed ({error})") from None
    schema = {LINE: pl.UInt32} | {str(position): pl.String for position in range(width)}
    return pl.DataFrame(rows, schema=schema, orient="row")


def without_empty_rows(cells: pl.DataFrame) -> pl.DataFrame:
    stripped = cells.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    return stripped.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))


def known_headings(row: Iterable[str]) -> int:
    return sum(len(cell) < 200 and match_heading(cell) is not None for cell in row)


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=separator != "\t"), [])
    return [re.sub(r"^[#\ufeff\s]+|\s+$", "", cell) for cell in cells]
