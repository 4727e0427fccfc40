"""Workbooks laid out for someone who reviews in a spreadsheet. Every cell is text."""

import datetime
import io
import warnings
from collections.abc import Sequence
from typing import Any

from synth.dataset.formats.cells import NOTE, QUOTES, STATUS
from synth.ingest.builder import UnreadableError
from synth.ingest.readers.office import open_package

_WIDTHS = {"id": 14, STATUS: 11, NOTE: 28, QUOTES: 60, "source_file": 24} | dict.fromkeys(
    ["input", "expected_output", "scenario", "expected_outcome"], 48
)


def read(data: bytes) -> tuple[dict[str, list[list[str]]], list[str]]:
    """The rows of each visible sheet, those that a filter hides too, and the names of the hidden sheets."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(open_package(data), data_only=True, keep_links=False)
    except UnreadableError:
        raise
    except Exception as error:  # the parser raises anything at a damaged file
        raise UnreadableError("corrupt", f"it is damaged, or not a workbook ({error})") from error
    visible = {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    return visible, [name for name in book.sheetnames if name not in visible]


def _rows(sheet: Any) -> list[list[str]]:
    from synth.ingest.readers.xlsx import cell_text

    # The cells that exist: iter_rows would walk the whole rectangle, out to a stray cell in the far corner.
    texts = {place: cell_text(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    filled = {row for row, _ in texts}
    columns = sorted({column for _, column in texts})
    for merged in sheet.merged_cells.ranges:  # one value for several rows
        top = texts.get((merged.min_row, merged.min_col), "")
        texts |= {(row, merged.min_col): top for row in filled.intersection(range(merged.min_row, merged.max_row + 1))}
    return [
        [texts.get((row, column), "").replace("_x000D_", "\r") for column in columns] if row in filled else []
        for row in range(1, max(filled, default=0) + 1)
    ]


def write(table: Sequence[Sequence[str]], title: Sequence[Sequence[str]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    header, top, bottom = table[0], len(title), len(title) + len(table) - 1
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # or the bytes would differ each time
        sheet = book.add_worksheet("Goldens")
        # The text format keeps 0420 and 3.10 as they are typed.
        text = {"num_format": "@", "valign": "top"}
        wrapped, aside = book.add_format(text | {"text_wrap": True}), book.add_format(text | {"font_color": "#777777"})
        heading = book.add_format(text | {"bold": True, "bg_color": "#E8ECF4", "bottom": 1})
        styles = [wrapped if name in _WIDTHS else aside for name in header]
        for column, name in enumerate(header):
            sheet.set_column(column, column, _WIDTHS.get(name, 18), styles[column])
        for number, row in enumerate([*title, *table]):
            for column, cell in enumerate(row):
                if cell:
                    _write_text(sheet, number, column, cell, styles[column] if number > top else heading)
        sheet.freeze_panes(top + 1, 0)
        sheet.autofilter(top, 0, bottom, len(header) - 1)
        status = header.index(STATUS)
        choices = {"validate": "list", "source": ["approved", "rejected", "pending"]}
        sheet.data_validation(top + 1, status, max(bottom, top + 1), status, choices)
    return content.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # which the library would write out as XML
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
