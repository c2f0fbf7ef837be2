"""Writes a table as CSV, Excel, JSON or Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl
from rich.cells import cell_len

from aqcast.errors import SettingsError

FORMATS = (".csv", ".xlsx", ".json", ".parquet")
_EXCEL_ROWS = 1_048_575
_DECIMALS = 4


def check_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise SettingsError(f"{path}: the name must end in {', '.join(FORMATS)}")
    return path.suffix.lower()


def write_table(parts: Iterable[pl.DataFrame], path: Path) -> int:
    """Writes one table, given in one or more parts, and returns its number of rows."""
    sizes = []

    def counted() -> Iterator[pl.DataFrame]:
        for part in parts:
            sizes.append(len(part))
            if check_format(path) == ".xlsx" and sum(sizes) > _EXCEL_ROWS:
                raise SettingsError(
                    f"over {_EXCEL_ROWS:,} rows do not fit in a worksheet; use --from and --to, or .csv or .parquet"
                )
            yield part

    match check_format(path):
        case ".parquet":
            write_parquet(counted(), path)
        case ".xlsx":
            write_excel(pl.concat(counted()), path)
        case ".json":
            write_json(pl.concat(counted()), path)
        case _:
            with path.open("wb") as file:
                # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
                write_csv(counted(), file, byte_order_mark=True)
    return sum(sizes)


def write_csv(parts: Iterable[pl.DataFrame], file: IO[bytes], byte_order_mark: bool = False) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets a leading apostrophe."""
    as_text = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
    for number, part in enumerate(parts):
        part.with_columns(as_text, pl.col(pl.Float64).round(_DECIMALS)).write_csv(
            file,
            include_bom=byte_order_mark and not number,
            include_header=not number,
            datetime_format="%Y-%m-%d %H:%M:%S%:z",
            float_scientific=False,
        )


def write_parquet(parts: Iterator[pl.DataFrame], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(parts)
    with ParquetWriter(path, first.clear().to_arrow().schema, compression="zstd") as writer:
        for part in chain([first], parts):
            writer.write_table(part.to_arrow())


def write_json(table: pl.DataFrame, path: Path) -> None:
    """An array with an object for each row. Times keep the home's offset."""
    times = pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%:z")
    table.with_columns(times, pl.col(pl.Float64).round(_DECIMALS)).write_json(path)


def write_excel(table: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    # Excel has no time zones, so times are the home's wall clock.
    table = table.with_columns(pl.selectors.datetime().dt.replace_time_zone(None), pl.col(pl.Float64).round(_DECIMALS))
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        sheet = workbook.add_worksheet()
        # The options above do not cover text such as {=1+1}, which would become an array formula.
        sheet.add_write_handler(str, type(sheet).write_string)
        table.write_excel(
            workbook,
            sheet,
            dtype_formats={(pl.Float64, pl.Int64, pl.Int32, pl.Int16): "General", pl.Datetime: "yyyy-mm-dd hh:mm"},
            column_widths={name: max(120, 9 * cell_len(name) + 30) for name in table.columns},
            freeze_panes=(1, 1),
        )
