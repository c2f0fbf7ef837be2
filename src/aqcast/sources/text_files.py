"""Opens CSV and its relatives."""

import csv
import io
import re
from dataclasses import replace

import polars as pl
from bs4.dammit import UnicodeDammit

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

# Tried in this order after any byte-order mark: statistical detection misreads short files.
_ENCODINGS = ["utf-8", "gb18030", "windows-1252"]
_SEPARATORS = ",;\t|"
_LONGEST_LINE = 120_000
_DECIMAL_COMMA = re.compile(r'(?m)(^|;)\s*"?-?[\d.]+,\d+"?\s*(;|$)')


def open_text(where: str, content: bytes, source: Source) -> Sheet:
    stated = [source.encoding] if source.encoding else []
    decoded = UnicodeDammit(content or b" ", known_definite_encodings=stated, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise UnreadableFileError(f"{where}: this is neither Parquet, Excel nor text in UTF-8, UTF-16 or GB18030")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n \x1a")
    if not text:
        raise UnreadableFileError(f"{where}: the file is empty")

    top = text[: HEADER_WITHIN_ROWS * _LONGEST_LINE].split("\n", HEADER_WITHIN_ROWS)[:HEADER_WITHIN_ROWS]
    candidates = [(number, mark) for number in range(len(top)) for mark in _SEPARATORS]
    above, separator = max(candidates, key=lambda at: header_score(_split(top[at[0]], at[1])[:100], source))
    sheet = Sheet(where, clean_header(_split(top[above], separator)), above + 1, pl.DataFrame(), source)
    if not header_score(sheet.header, source):
        raise sheet.fault(1, NO_HEADER)

    start, end = sum(len(line) + 1 for line in top[: above + 1]), len(text)
    tail = text[max(start, end - 2 * FOOTER_WITHIN_ROWS * _LONGEST_LINE) :].split("\n")[-2 * FOOTER_WITHIN_ROWS :]
    if footer := footer_rows([_split(line, separator) for line in tail]):
        end -= sum(len(line) + 1 for line in tail[-footer:])
        sheet = sheet.noting(f"ignored {footer} line{'s' * (footer > 1)} below the table")
    body = text[start:end]
    if source.decimal is None and separator == ";" and "," in body and _DECIMAL_COMMA.search(body):
        sheet = replace(sheet, source=source.model_copy(update={"decimal": ","}))
    return tidied(replace(sheet, cells=_read_cells(sheet, body, separator)))


def _read_cells(sheet: Sheet, body: str, separator: str) -> pl.DataFrame:
    width, first_line = len(sheet.header), (sheet.header_line or 0) + 1
    schema = {str(position): pl.String for position in range(width)}
    try:
        cells = pl.read_csv(body.encode(), has_header=False, separator=separator, schema=schema, raise_if_empty=False)
        if (
            body.count(separator) == len(cells) * (width - 1)
            and body.count("\n") < len(cells)
            and f'{separator} "' not in body
        ):
            return cells.with_row_index(LINE, offset=first_line)
    except pl.exceptions.PolarsError:
        pass

    # polars pads short rows and counts no lines, so a file with uneven rows is read the slow way.
    named = max(position for position, name in enumerate(sheet.header) if name) + 1
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=separator != "\t", strict=True)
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
    return pl.DataFrame(rows, schema={LINE: pl.UInt32} | schema, orient="row")


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_LINE]], delimiter=separator, skipinitialspace=separator != "\t"), [])
