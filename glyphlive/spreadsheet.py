"""CSV as spreadsheets really save it, and CSV that is safe to open in one."""

import csv
import io
import itertools
import logging
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from glyphlive.errors import BadInput

HEADER_WITHIN_LINES = 50

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")

log = logging.getLogger(__name__)

csv.field_size_limit(2**31 - 1)  # a column that nobody asked for may hold whole conversations


class NoHeader(BadInput):
    """No row names the required columns, so the file is not the table that was looked for."""


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: dict[str, str]


def keyword(text: str) -> str:
    """A column's name or a fixed value, however it was typed."""
    return unicodedata.normalize("NFKC", text).casefold().strip().strip(".:\ufeff")


def read_rows(
    data: bytes, source: str, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The rows under the header, with a stripped cell for each column asked for. Raises BadInput."""
    lines = io.StringIO(_text(data, source), newline=None)
    header_line, separator, header = _find_header(lines, source, required)
    wanted = [*required, *optional]
    if twice := [name for name in wanted if header.count(name) > 1]:
        raise BadInput(f"{source}, line {header_line}: two columns are named `{twice[0]}`. Rename one.")
    places = {name: header.index(name) for name in wanted if name in header}
    blank = dict.fromkeys(wanted, "")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells[len(header) :]):
                raise BadInput(
                    f"{source}, line {line}: there are more cells than the header has columns. "
                    f"Put double quotes around a cell that holds {separator!r}."
                )
            if any(cells) and cells != ["```"] and not _repeats(header, cells):
                found = {name: cells[place] for name, place in places.items() if place < len(cells)}
                yield Row(line, blank | found)
            line = header_line + reader.line_num + 1
    except csv.Error:
        raise BadInput(
            f"{source}, line {line}: a quoted cell does not end at its closing quote. "
            'Close it, and write a quote inside it twice ("").'
        ) from None


def write_csv(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers."""

    def defused(cell: str | float | None) -> str | float | None:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell

    text = io.StringIO()
    # All text is quoted, or a spreadsheet that splits at semicolons would find a new cell inside a name.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(defused, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8


def _text(data: bytes, source: str) -> str:
    import ftfy  # slow to load, and servers only write

    if data.startswith(_WORKBOOK_SIGNATURES):
        raise NoHeader(f"{source} is a workbook or an archive. Save the sheet as CSV UTF-8.")
    if not data.strip():
        raise NoHeader(f"{source} is empty. Export it again.")
    try:
        text, encoding = ftfy.guess_bytes(data)
    except UnicodeError:
        raise BadInput(f"{source} is damaged text. Save it again as CSV UTF-8.") from None
    if not encoding.startswith("utf"):
        log.warning("%s was read as Western European text. If it is not, save it as CSV UTF-8.", source)
    return text.removeprefix("\ufeff")


def _find_header(lines: Iterator[str], source: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names the required columns also tells which separator the file uses."""
    nearest: set[str] = set()
    for number, line in enumerate(itertools.islice(lines, HEADER_WITHIN_LINES), 1):
        readings = {
            separator: [*map(keyword, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))]
            for separator in (_NO_SEPARATOR, *_SEPARATORS)  # in a file of one column, a comma is only text
        }
        for separator, names in readings.items():
            found = set(required).intersection(names)
            if len(found) == len(required):
                return number, separator, names
            nearest = max(nearest, found, key=len)
    missing = ", ".join(f"`{name}`" for name in required if name not in nearest)
    raise NoHeader(f"{source} has no column named {missing}. It needs a header like: {','.join(required)}")


def _repeats(header: list[str], cells: list[str]) -> bool:
    """Exports that were pasted one under another each bring their header."""
    return len(cells) > 1 and all(keyword(cell) == name for cell, name in zip(cells, header, strict=False))
