"""Opens CSV and its relatives."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl
from bs4.dammit import UnicodeDammit

from aqcast.air.variables import VARIABLES
from aqcast.errors import UnreadableFileError
from aqcast.source_settings import Source
from aqcast.sources.sheets import (
    FOOTER_WITHIN_ROWS,
    HEADER_WITHIN_ROWS,
    LINE,
    NO_HEADER,
    Sheet,
    clean_header,
    footer_rows,
    header_score,
    tidied,
)
from aqcast.sources.vocabulary import match_heading

# Tried in this order after any byte-order mark: statistical detection misreads short files.
_ENCODINGS = ["utf-8", "gb18030", "windows-1252"]
_SEPARATORS = ",;\t|"
_LONGEST_LINE = 120_000
_TRAILING = b"\n \x1a"
_BEFORE_A_BLANK_LINE = re.compile(rb"\n(?=\n)")
_DECIMAL_COMMA = re.compile(rb'(?m)(^|;)\s*"?-?[\d.]+,\d+"?\s*(;|$)')


def open_text(where: str, content: bytes, source: Source) -> Sheet:
    """Only the first and last lines become Python text, since each copy of a large file costs as much as parsing it."""
    content = _as_utf8(where, content, source)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    end = len(content)
    while end and (blank := content[max(0, end - 4096) : end])[-1] in _TRAILING:
        end -= len(blank) - len(blank.rstrip(_TRAILING))
    if not end:
        raise UnreadableFileError(f"{where}: the file is empty")

    top = content[: min(end, HEADER_WITHIN_ROWS * _LONGEST_LINE)].split(b"\n", HEADER_WITHIN_ROWS)[:HEADER_WITHIN_ROWS]
    candidates = [(number, mark) for number in range(len(top)) for mark in _SEPARATORS]
    above, separator = max(candidates, key=lambda at: header_score(_split(top[at[0]], at[1])[:100], source))
    sheet = Sheet(where, clean_header(_split(top[above], separator)), above + 1, pl.DataFrame(), source)
    if not header_score(sheet.header, source):
        raise sheet.fault(1, NO_HEADER)

    start, rows = sum(len(line) + 1 for line in top[: above + 1]), 2 * FOOTER_WITHIN_ROWS
    tail = content[max(start, end - rows * _LONGEST_LINE) : end].rsplit(b"\n", rows)[-rows:]
    if footer := footer_rows([_split(line, separator) for line in tail]):
        end -= sum(len(line) + 1 for line in tail[-footer:])
        sheet = sheet.noting(f"ignored {footer} line{'s' * (footer > 1)} below the table")
    has_comma = separator == ";" and content.find(b",", start, end) >= 0
    if source.decimal is None and has_comma and _DECIMAL_COMMA.search(content, start, end):
        sheet = replace(sheet, source=source.model_copy(update={"decimal": ","}))
    table = content if content[end:] == b"\n" else content[:end]
    return tidied(replace(sheet, cells=_read_cells(sheet, table, start, separator)))


def _as_utf8(where: str, content: bytes, source: Source) -> bytes:
    if source.encoding or not content.isascii():
        stated = [source.encoding] if source.encoding else []
        decoded = UnicodeDammit(content or b" ", known_definite_encodings=stated, user_encodings=_ENCODINGS)
        text = decoded.unicode_markup
        content = b"\0" if text is None or decoded.contains_replacement_characters else text.encode()
    if b"\0" in content:
        raise UnreadableFileError(f"{where}: this is neither Parquet, Excel nor text in UTF-8, UTF-16 or GB18030")
    return content


def _read_even_rows(sheet: Sheet, table: bytes, start: int, separator: str) -> pl.DataFrame | None:
    """The cells, if every line is blank or one whole row. Variables that are plain numbers are read as such."""
    lines = _count(table, start, "\n") + (not table.endswith(b"\n"))
    per_row = len(sheet.header) - 1
    lacking = lines * per_row - _count(table, start, separator)
    if start >= len(table) or (lacking and lacking != per_row * len(_BEFORE_A_BLANK_LINE.findall(table, start - 1))):
        return None
    if table.find(b'"', start) >= 0 and table.find(f'{separator} "'.encode(), start) >= 0:
        return None
    headings = [match_heading(text, sheet.source.columns) for text in sheet.header]
    are_plain = sheet.source.decimal != ","
    for numeric in (VARIABLES, ()) if are_plain else ((),):
        types = [pl.Float64 if heading and heading.column in numeric else pl.String for heading in headings]
        with suppress(pl.exceptions.PolarsError):
            cells = pl.read_csv(
                table,
                has_header=False,
                separator=separator,
                skip_lines=sheet.header_line or 0,
                schema={str(position): dtype for position, dtype in enumerate(types)},
            )
            return cells if len(cells) == lines else None
    return None


def _count(content: bytes, start: int, mark: str) -> int:
    """Several times quicker than `bytes.count`."""
    codes, step = np.frombuffer(content, np.uint8)[start:], 2**18
    return sum(int(np.count_nonzero(codes[at : at + step] == ord(mark))) for at in range(0, len(codes), step))


def _read_cells(sheet: Sheet, table: bytes, start: int, separator: str) -> pl.DataFrame:
    width, first_line = len(sheet.header), (sheet.header_line or 0) + 1
    if (cells := _read_even_rows(sheet, table, start, separator)) is not None:
        return cells.with_row_index(LINE, offset=first_line)

    # polars pads short rows and counts no lines, so a file with uneven rows is read the slow way.
    named = max(position for position, name in enumerate(sheet.header) if name) + 1
    reader = csv.reader(
        io.StringIO(table[start:].decode()), delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    rows: list[list[object]] = []
    line = first_line
    try:
        for row in reader:
            if "".join(row).strip() and not (len(row) == 1 and row[0].startswith("#")):
                if len(row) < named or "".join(row[width:]).strip():
                    raise sheet.fault(line, f"the header has {named} cells, and this row {len(row)}")
                rows.append([line, *row[:width], *[None] * (width - len(row))])
            line = first_line + reader.line_num
    except csv.Error as error:
        raise sheet.fault(line, f"a quote is misplaced or never closed ({error})") from None
    schema = {str(position): pl.String for position in range(width)}
    return pl.DataFrame(rows, schema={LINE: pl.UInt32} | schema, orient="row")


def _split(line: bytes, separator: str) -> list[str]:
    text = line[:_LONGEST_LINE].decode(errors="ignore")  # the cut may fall inside a character
    return next(csv.reader([text], delimiter=separator, skipinitialspace=separator != "\t"), [])
