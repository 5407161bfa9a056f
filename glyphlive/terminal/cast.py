"""Casts as asciicast files. We write version 2, and read versions 2 and 3."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from glyphlive.errors import BadInput, TooLarge
from glyphlive.limits import CAST_BYTES, COLS, ROWS
from glyphlive.terminal.palette import THEME, Theme

MAX_COLS = 500
MAX_ROWS = 200

_Seconds = Annotated[float, Meta(ge=0, le=1e10)]
_Colour = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]
_Palette = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}(:#[0-9a-fA-F]{6}){7}((:#[0-9a-fA-F]{6}){8})?\Z")]


class _Theme(Struct):
    fg: _Colour
    bg: _Colour
    palette: _Palette


class _Term(Struct):
    cols: int
    rows: int
    theme: _Theme | None = None


class _Header(Struct):
    """The fields of both versions: 3 moved the size and the theme into `term`."""

    version: int
    width: int | None = None
    height: int | None = None
    theme: _Theme | None = None
    term: _Term | None = None
    timestamp: float | None = None
    idle_time_limit: _Seconds | None = None


class Size(NamedTuple):
    cols: int
    rows: int


@dataclass(frozen=True)
class Cast:
    """A valid file. Its events are parsed afresh on each pass, as millions of them would fill the memory."""

    cols: int
    rows: int
    largest: Size  # holds every size that the terminal took
    duration_s: float
    timestamp: float | None
    idle_limit_s: float | None
    theme: Theme
    version: int
    data: bytes

    def changes(self) -> Iterator[tuple[float, str | Size]]:
        """Output and resizes, with seconds since the start. Pauses are cut to the idle limit, if any."""
        lines = _lines(self.data)
        next(lines)
        return _changes(lines, self.version, self.idle_limit_s)

    @property
    def events(self) -> list[tuple[float, str]]:
        """The output alone."""
        return [(t, change) for t, change in self.changes() if isinstance(change, str)]


def encode_cast(events: Iterable[tuple[float, str]], timestamp: int) -> bytes:
    """The header holds no title: a blind duel's casts are public before its names are."""
    header = {
        "version": 2,
        "width": COLS,
        "height": ROWS,
        "timestamp": timestamp,
        "env": {"TERM": "xterm-256color"},
    }
    return msgspec.json.Encoder().encode_lines([header, *((t, "o", text) for t, text in events)])


def decode_cast(data: bytes) -> Cast:
    """Raises BadInput naming the line at fault, or TooLarge."""
    check_cast_size(len(data))
    lines = _lines(data)
    header, term = _header(*next(lines, (1, "")))
    cols, rows = _size(term.cols, term.rows)
    duration_s = 0.0
    for t, change in _changes(lines, header.version, header.idle_time_limit):
        duration_s = t
        if isinstance(change, Size):
            cols, rows = max(cols, change.cols), max(rows, change.rows)
    return Cast(
        cols=term.cols,
        rows=term.rows,
        largest=Size(cols, rows),
        duration_s=duration_s,
        timestamp=header.timestamp,
        idle_limit_s=header.idle_time_limit,
        theme=_theme(term.theme) if term.theme else THEME,
        version=header.version,
        data=data,
    )


def check_cast_size(size_bytes: int) -> None:
    if size_bytes > CAST_BYTES:
        raise TooLarge(f"The cast is over the limit of {CAST_BYTES >> 20} MB. Split it into shorter ones.")


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Numbered lines, but for blank ones and comments."""
    try:
        for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig"), 1):
            if line.lstrip()[:1] not in ("", "#"):
                yield number, line
    except UnicodeDecodeError:
        raise BadInput("The cast is not UTF-8 text. Unpack it, or save it as UTF-8.") from None


def _header(number: int, line: str) -> tuple[_Header, _Term]:
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(
            f"Line {number} is not an asciicast header ({error}). "
            'A cast starts with one line like {"version": 2, "width": 80, "height": 24}.'
        ) from None
    if header.version not in (2, 3):
        raise BadInput(f"This is asciicast version {header.version}. Use `asciinema convert` to get 2 or 3.")
    if header.term:
        return header, header.term
    if header.width is None or header.height is None:
        raise BadInput(f"The header on line {number} needs `width` and `height`, or in version 3 `term`.")
    return header, _Term(header.width, header.height, header.theme)


def _changes(
    lines: Iterable[tuple[int, str]], version: int, idle_limit_s: float | None
) -> Iterator[tuple[float, str | Size]]:
    decode = msgspec.json.Decoder(tuple[_Seconds, str, object]).decode
    recorded_s = skipped_s = 0.0
    for number, line in lines:
        try:
            seconds, code, data = decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadInput(
                f'Line {number} is not an event like [1.5, "o", "text"] ({error}). Mend or delete it.'
            ) from None
        before_s = recorded_s
        recorded_s = before_s + seconds if version == 3 else max(before_s, seconds)
        if idle_limit_s:
            skipped_s += max(recorded_s - before_s - idle_limit_s, 0)
        t = recorded_s - skipped_s
        if code == "o" and isinstance(data, str):
            yield t, data
        elif code == "r" and (size := re.fullmatch(r"(\d{1,9})x(\d{1,9})", str(data))):
            yield t, _size(int(size[1]), int(size[2]))
        elif code.lower() in ("o", "r"):
            raise BadInput(f'Line {number} should be like [1.5, "o", "text"] or [1.5, "r", "80x24"].')


def _size(cols: int, rows: int) -> Size:
    if not (0 < cols <= MAX_COLS and 0 < rows <= MAX_ROWS):
        raise BadInput(f"The cast's terminal is {cols}×{rows}. It must be from 1×1 to {MAX_COLS}×{MAX_ROWS}.")
    return Size(cols, rows)


def _theme(theme: _Theme) -> Theme:
    fg, bg, *ansi = (int(colour[1:], 16) for colour in (theme.fg, theme.bg, *theme.palette.split(":")))
    return Theme(fg, bg, tuple((ansi * 2)[:16]))  # eight colours serve as the bright ones too
