"""For the tests of the reader, which see what it read through `convert`."""
import io
import json
import re

import openpyxl

from support import EXAMPLES, crossdock

AIR = EXAMPLES / "air"
MANIFEST = (AIR / "manifest.txt").read_text()
HOUSES = (AIR / "houses.csv").read_text()
BY_HOUSES = ("--layout", AIR / "houses.yaml")


def convert(content, *flags, to="jsonl", status=0):
    return crossdock("convert", "-", "--to", to, *flags, status=status,
                     stdin=content.encode() if isinstance(content, str) else content)


def records(content, *flags, status=0):
    return [json.loads(line) for line in convert(content, *flags, status=status).out.splitlines()]


def errors(content, *flags):
    """The line and the code of each error. The line is 0 for an error in the whole file."""
    found = re.findall(r"^-:(?:(\d+):)? error: .* \[(.+)\]$", convert(content, *flags, status=1).err, re.MULTILINE)
    return [(int(line or 0), code) for line, code in found]


def workbook(*sheets, merged=""):
    """`merged` has ranges of the first sheet, such as "A2:A4 C2:D2"."""
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    for cells in merged.split():
        book.active.merge_cells(cells)
    return book


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


SAMPLE = [json.loads(line) for line in (AIR / "manifest.jsonl").read_text().splitlines()]
