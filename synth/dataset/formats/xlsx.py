"""Workbooks laid out for someone who reviews in a spreadsheet. Every cell is text."""

import datetime
import io
import warnings
from collections.abc import Sequence
from typing import Any

from synth.dataset.formats.cells import NOTE, QUOTES, STATUS
from synth.ingest.builder import UnreadableError
from synth.ingest.readers.office import open_package
from synth.ingest.readers.xlsx import _shown

_WIDTHS = {"id": 14, STATUS: 11, NOTE: 28, QUOTES: 60, "source_file": 24} | dict.fromkeys(
    ["input", "expected_output", "scenario", "expected_outcome"], 48
)


def read(data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet. Those that a filter hides are goldens all the same."""
    import openpyxl

    if not data:
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(open_package(data), data_only=True, keep_links=False)
    except UnreadableError:
        raise
    except Exception as error:  # the parser raises anything at a damaged file
        raise UnreadableError("corrupt", f"it is damaged, or not a workbook ({error})") from error
    return {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(sheet: Any) -> list[list[str]]:
    # The cells that exist: iter_rows would walk the whole rectangle, out to a stray cell in the far corner.
    texts = {place: _shown(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    filled = {row for row, _ in texts}
    columns = sorted({column for _, column in texts})
    for merged in sheet.merged_cells.ranges:  # one value for several rows
        top = texts.get((merged.min_row, merged.min_col), "")
        texts |= {(row, merged.min_col): top for row in filled.intersection(range(merged.min_row, merged.max_row + 1))}
    return [
        [texts.get((row, column), "").replace("_x000D_", "\r") for column in columns] if row in filled else []
        for row in range(1, max(filled, default=0) + 1)
    ]


def write(table: Sequence[Sequence[str]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    header, *rows = table
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # or the bytes would differ each time
        sheet = book.add_worksheet("Goldens")
        # The text format keeps 0420 and 3.10 as they are typed.
        text = {"num_format": "@", "valign": "top"}
        wrapped, aside = book.add_format(text | {"text_wrap": True}), book.add_format(text | {"font_color": "#777777"})
        title = book.add_format(text | {"bold": True, "bg_color": "#E8ECF4", "bottom": 1})
        for column, name in enumerate(header):
            style = wrapped if name in _WIDTHS else aside
            sheet.set_column(column, column, _WIDTHS.get(name, 18), style)
            sheet.write_string(0, column, name, title)
            for number, row in enumerate(rows, 1):
                if (cell := row[column]).startswith("<r>") and cell.endswith("</r>"):
                    sheet.write_rich_string(
                        number, column, cell[:1], cell[1:2], cell[2:], style
                    )  # or it is taken for XML
                elif cell:
                    sheet.write_string(number, column, cell, style)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
        status = header.index(STATUS)
        choices = {"validate": "list", "source": ["approved", "rejected", "pending"]}
        sheet.data_validation(1, status, max(len(rows), 1), status, choices)
    return content.getvalue()
