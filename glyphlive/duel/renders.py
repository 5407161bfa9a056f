"""Jobs that turn a corner's gzipped recording, or its code, into something else. They run in workers.

Each imports what it needs when called, which keeps the picture libraries out of the server's start-up.
"""

import msgspec
from zlib_ng import gzip_ng

from glyphlive.duel.records import Kind, Measures


def pack(data: bytes) -> bytes:
    return bytes(gzip_ng.compress(data, 3))


def unpack(data: bytes) -> bytes:
    return bytes(gzip_ng.decompress(data))


def warm_up() -> None:
    """Gets the imports over with before a duel is waiting on them."""
    import glyphlive.picture.measures
    import glyphlive.terminal.scan  # noqa: F401


def seal(events: list[tuple[float, str]], timestamp: int) -> bytes:
    from glyphlive.terminal.cast import encode_cast

    return pack(encode_cast(events, timestamp))


def measure(kind: Kind, recording: bytes) -> Measures:
    from glyphlive.picture.measures import measure

    return measure(kind, unpack(recording))


def gif(kind: Kind, recordings: list[bytes | None], titles: list[str] | None) -> bytes:
    from glyphlive.picture.gif import render_gif

    return render_gif(kind, [recording and unpack(recording) for recording in recordings], titles)


def thumbnail(kind: Kind, recording: bytes) -> bytes:
    from glyphlive.picture.thumbnail import thumbnail

    return thumbnail(kind, unpack(recording))


def diff(before: str, after: str, kind: Kind) -> bytes:
    from glyphlive.duel.diff import diff

    return pack(msgspec.json.encode(diff(before, after, kind)))
