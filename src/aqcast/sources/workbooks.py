"""Opens each worksheet of an Excel workbook that holds a table."""

import io
import re
import zipfile
from dataclasses import replace

import fastexcel
import polars as pl

from aqcast.errors import UnreadableFileError
from aqcast.source_settings import SHEET_NAME, Source
from aqcast.sources.limits import MOST_CELLS, refuse_unpacked
from aqcast.sources.sheets import (
    FOOTER_WITHIN_ROWS,
    HEADER_WITHIN_ROWS,
    LINE,
    NO_HEADER,
    Sheet,
    by_position,
    clean_header,
    footer_rows,
    header_score,
    tidied,
)

# Excel keeps a bare time of day as a time on its day zero.
_DAY_ZERO = r"^1899-12-3[01] "


def open_workbook(where: str, content: bytes, source: Source) -> list[Sheet]:
    try:
        if content.startswith(b"PK"):
            _check_size(where, content)
        workbook = fastexcel.read_excel(content)
        worksheets = {
            name: workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in workbook.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        cause = str(error).partition("\n")[0]
        raise UnreadableFileError(f"{where}: this is no Excel workbook, or it is damaged or locked ({cause})") from None
    found = {
        name: _table_in(f"{where}, sheet {name!r}", rows, _for_sheet(source, name)) for name, rows in worksheets.items()
    }
    sheets = [sheet for sheet in found.values() if sheet]
    if not sheets:
        raise UnreadableFileError(f"{where}: {NO_HEADER}")
    if passed_over := [name for name, sheet in found.items() if sheet is None and len(worksheets[name])]:
        sheets[-1] = sheets[-1].noting(f"ignored sheets: {', '.join(passed_over)}")
    return sheets


def _for_sheet(source: Source, name: str) -> Source:
    return source.model_copy(update={"station": source.station and source.station.replace(SHEET_NAME, name)})


def _table_in(where: str, rows: pl.DataFrame, source: Source) -> Sheet | None:
    scores = [header_score(row[:100], source) for row in rows.head(HEADER_WITHIN_ROWS).rows()]
    # A sheet of notes may well mention one column's name.
    if max(scores, default=0) < 2:
        return None
    above = scores.index(max(scores))
    cells = by_position(rows.with_row_index(LINE, offset=1)).slice(above + 1)
    cells = cells.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    footer = footer_rows(cells.drop(LINE).tail(2 * FOOTER_WITHIN_ROWS).rows())
    cells = cells.head(len(cells) - footer).with_columns(pl.col(pl.String).str.replace(_DAY_ZERO, ""))
    sheet = Sheet(where, clean_header(rows.row(above)), above + 1, cells, source, line_word="row")
    return tidied(replace(sheet, notes=(f"ignored {footer} row{'s' * (footer > 1)} below the table",) * (footer > 0)))


def _check_size(where: str, content: bytes) -> None:
    """A worksheet is unpacked whole, out to its furthest cell."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        refuse_unpacked(where, len(content), sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > MOST_CELLS:
                    cell = (corner[1] + corner[2]).decode()
                    raise UnreadableFileError(f"{where}: a sheet reaches to {cell}; delete its stray cells")
