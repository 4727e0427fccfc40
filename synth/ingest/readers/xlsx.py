"""Excel workbooks: each visible sheet under its name, with values as the sheet shows them."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

import openpyxl

from synth.ingest.builder import Builder
from synth.ingest.readers.office import open_package
from synth.ingest.readers.sheet import write_grid

_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$€£¥₹])")


def read(data: bytes, out: Builder) -> None:
    package = open_package(data)
    values = openpyxl.load_workbook(package, data_only=True, keep_links=False)
    for sheet in values.worksheets:
        if sheet.sheet_state == "visible" and (grid := _grid(sheet)):
            out.heading(sheet.title, 1)
            write_grid(grid, out)
    formulas = openpyxl.load_workbook(package, read_only=True, keep_links=False)
    if never_calculated := _count_never_calculated(values, formulas):
        out.notices.append(
            f"formulas with no saved value read as empty ({never_calculated}); open it and save it again"
        )


def _grid(sheet: Any) -> list[list[str]]:
    # The cells that exist: iter_rows would walk the whole rectangle, out to a stray cell in the far corner.
    shown = {place: cell_text(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    hidden_rows = {row for row, size in sheet.row_dimensions.items() if size.hidden}
    hidden_spans = (range(size.min, size.max + 1) for size in sheet.column_dimensions.values() if size.hidden)
    rows = sorted({row for row, _ in shown} - hidden_rows)
    columns = sorted({column for _, column in shown}.difference(*hidden_spans))
    for merged in sheet.merged_cells.ranges:
        text = shown.get((merged.min_row, merged.min_col), "")
        shown.update(dict.fromkeys(merged.cells, text))
    grid: list[list[str]] = []
    for previous, row in zip([0, *rows], rows, strict=False):
        grid += [[]] * (row > previous + 1) + [[shown.get((row, column), "") for column in columns]]
    return grid


def cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        return _number(value, cell.number_format.split(";")[0])
    return str(value)


def _number(value: float, pattern: str) -> str:
    digits = re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", pattern)
    if "0" not in digits or "E" in digits.upper() or "/" in digits:
        return f"{value:.15g}"
    percent = "%" in digits
    whole, _, decimals = digits.partition(".")
    places = len(re.findall("[0#]", decimals))
    padding = f"0{whole.count('0')}" if not places and "," not in whole else ""
    with localcontext(rounding=ROUND_HALF_UP):  # as Excel rounds
        exact = Decimal(f"{value:.15g}") * (100 if percent else 1)
        number = f"{exact:{padding}{',' * (',' in whole)}.{places}f}" + "%" * percent
    if currency := _CURRENCY.search(pattern):
        sign = currency[1] or currency[2]
        return f"{sign}{number}" if currency.start() < re.sub(r"-\w+\]", "", pattern).index("0") else f"{number} {sign}"
    return " ".join([number, *(unit.strip() for unit in re.findall(r'(?<=[0#])[\\ ]*"([^"]*)"', pattern))])


def _count_never_calculated(values: Any, formulas: Any) -> int:
    for sheet in formulas.worksheets:
        sheet.reset_dimensions()  # or every row is padded out to a stray cell in the far corner
    return sum(
        cell.data_type == "f"
        and (saved := values[sheet.title].cell(cell.row, cell.column)).value is None
        and saved.data_type == "n"
        for sheet in formulas.worksheets
        for row in sheet.iter_rows()
        for cell in row
    )
