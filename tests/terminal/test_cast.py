import hashlib
import json
import os
import pty
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glyphlive.errors import BadInput, TooLarge
from glyphlive.terminal import cast as casts
from glyphlive.terminal.cast import Size, decode_cast, encode_cast
from glyphlive.terminal.frames import MOST_READS, frames
from tests.support.server import blinker

HEADER = '{"version": 2, "width": 20, "height": 4}\n'
V2 = HEADER + '[0.5, "o", "é"]\n[0.75, "i", "q"]\n[1.0, "r", "30x2"]\n[1.5, "o", "b\u2028"]\n'
V3 = (
    '{"version": 3, "term": {"cols": 20, "rows": 4}}\n# a comment\n'
    '[0.5, "o", "é"]\n[0.25, "m", ""]\n[0.25, "r", "30x2"]\n[0.5, "o", "b\u2028"]\n[0, "x", "0"]\n'
)


async def test_the_stock_asciinema_plays_a_cast_from_the_server(server, tmp_path):
    duel = await server.play(blinker("ｱ😀"), blinker("b"))
    path = tmp_path / "a.cast"
    path.write_bytes(await server.download(f"/api/duels/{duel['id']}/a.cast"))
    header, *events = map(json.loads, path.read_bytes().splitlines())
    assert [type(header[key]) for key in ("version", "width", "height", "timestamp")] == [int] * 4
    assert (header["version"], header["width"], header["height"]) == (2, 100, 30)
    assert [t for t, _, _ in events] == sorted(t for t, _, _ in events)

    for command in ("cat", "play"):
        master, terminal = pty.openpty()  # it wants a controlling terminal, but prints to its stdout
        printed = subprocess.run(
            [sys.executable, "-c", _ON_ITS_OWN_TERMINAL, command, path],
            stdin=terminal,
            stdout=subprocess.PIPE,
            env={**os.environ, "ASCIINEMA_CONFIG_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
            start_new_session=True,
            check=True,
        ).stdout
        os.close(master)
        os.close(terminal)
        assert hashlib.sha256(printed).hexdigest() == duel["corners"]["a"]["sha256"]


_ON_ITS_OWN_TERMINAL = (
    "import fcntl, runpy, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    "runpy.run_module('asciinema', run_name='__main__')"
)


@pytest.mark.parametrize("text", [V2, V3], ids=["v2", "v3"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", " \n \t\n"),
        lambda text: text.replace("\n", "\n  "),
        str.rstrip,
    ],
    ids=["clean", "bom", "crlf", "cr", "blank lines", "indented", "no last newline"],
)
def test_both_versions_read_alike_however_they_were_saved(text, saved):
    cast = decode_cast(saved(text).encode())
    assert list(cast.changes()) == [(0.5, "é"), (1.0, Size(30, 2)), (1.5, "b\u2028")]
    assert (cast.cols, cast.rows, cast.largest, cast.duration_s) == (20, 4, (30, 4), 1.5)


def test_pauses_are_cut_to_the_idle_limit_and_time_never_runs_back():
    text = HEADER.replace("}", ', "idle_time_limit": 2}') + '[1, "o", "a"]\n[60, "o", "b"]\n[59, "o", "c"]'
    assert decode_cast(text.encode()).events == [(1, "a"), (3, "b"), (3, "c")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "Line 1 is not an asciicast header"),
        (b'{"version": 1, "width": 1, "height": 1, "stdout": []}', "version 1"),
        (b'{"version": 2}', "needs `width` and `height`"),
        (b'{"version": 2, "width": 9999, "height": 24}', "9999×24"),
        (V2.encode("utf-16"), "not UTF-8"),
        (V2.encode()[:-2], "Line 5 is not an event"),
        (HEADER.encode() + b'\n[-1, "o", "x"]', "Line 3 is not an event"),
        (HEADER.encode() + b'[1, "o", 5]', "Line 2 should be like"),
        (HEADER.encode() + b'[1, "r", "0x0"]', "0×0"),
        (HEADER.encode() * 2, "Line 2 is not an event"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(BadInput, match=message):
        decode_cast(data)


def test_the_size_limit(monkeypatch):
    monkeypatch.setattr(casts, "CAST_BYTES", len(HEADER))
    assert decode_cast(HEADER.encode()).events == []
    with pytest.raises(TooLarge):
        decode_cast(HEADER.encode() + b"\n")


@given(st.lists(st.tuples(st.floats(0, 6), st.text())).map(sorted))
def test_what_is_written_is_read_back(events):
    assert decode_cast(encode_cast(events, 1)).events == events


SPLICES = st.binary(max_size=3) | st.sampled_from(
    [b"null", b"1e999", b"-", b"9" * 30, b'"', b"\\ud800", b"[" * 2000, b"\n", b"{}", b"\x00"]
)


@given(
    st.sampled_from([V2, V3]),
    st.lists(st.tuples(st.integers(0, 150), st.integers(0, 4), SPLICES), max_size=3),
)
def test_a_damaged_file_is_read_or_refused(text, damage):
    data = text.encode()
    for at, length, splice in damage:
        data = data[:at] + splice + data[at + length :]
    try:
        cast = decode_cast(data)
    except BadInput:
        return
    times = [0, *(t for t, _ in cast.changes())]
    assert times == sorted(times) and times[-1] == cast.duration_s


def test_a_frame_is_what_was_drawn_in_one_go():
    assert list(frames([(0, "a"), (0.002, "b"), (0.03, "c")])) == [(0.002, "ab"), (0.03, "c")]
    assert [len(text) for _, text in frames((n / 512, "x") for n in range(60))] == [26, 26, 8]
    assert [len(text) for _, text in frames([(0, "x")] * (MOST_READS + 1))] == [MOST_READS, 1]
