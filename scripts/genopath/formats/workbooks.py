"""One sheet of an Excel or OpenDocument workbook, as tab-separated text."""

import csv
import io
from pathlib import Path
from typing import Any, TextIO

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from genopath.errors import UserError
from genopath.files import split_sheet
from genopath.formats.names import examples
from genopath.minimums import MIN_SAMPLES


def open_sheet(path: Path) -> TextIO:
    """The sheet that `path` names after a #, or else the only visible one that holds data."""
    file, name = split_sheet(path)
    with CalamineWorkbook.from_path(file) as workbook:
        if name is not None and name not in workbook.sheet_names:
            raise UserError(
                f'{file} has no sheet "{name}".\nChoose from {examples(workbook.sheet_names, 30)}.'
            )
        visible = [
            s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
        ]
        sheets = {
            each: workbook.get_sheet_by_name(each, load_merged_cells=False)
            for each in (visible if name is None else [name])
        }
    text = io.StringIO(newline=None)
    # A workbook holds the ID 17 as the float 17.0.
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in _data_rows(file, sheets)
    )
    text.seek(0)
    return text


def _data_rows(file: Path, sheets: dict[str, Any]) -> list[list[Any]]:
    """Notes and summaries are too small to hold a cohort's samples. Of such sheets, the first."""
    sides = {name: sorted((sheet.height, sheet.width)) for name, sheet in sheets.items()}
    large = [name for name, (short, long) in sides.items() if short > 1 and long >= MIN_SAMPLES]
    if len(large) > 1:
        raise UserError(
            f"{file} has tables on the sheets {examples(large, 30)}.\n"
            f"Name one after the file in the config, as in {file.name}#{large[0]}"
        )
    rows = (sheets[name].to_python(skip_empty_area=False) for name in large or sheets)
    return next(filter(None, rows), [])
