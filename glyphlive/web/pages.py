"""The pages and their static files, under one content security policy."""

import asyncio
import functools
import gzip
import re
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from glyphlive.assets import STATIC
from glyphlive.errors import NotFound

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_CONTENT_TYPES = {
    "js": "text/javascript; charset=utf-8",
    "mjs": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "svg": "image/svg+xml",
    "woff2": "font/woff2",
}
# No dot in a folder's name and none leading a file's, so no path can leave these four folders.
_STATIC_PATH = rf"(?:css|js|img|vendor)(?:/[\w-]+)+(?:\.min)?\.(?:{'|'.join(_CONTENT_TYPES)})"
_INCLUDE = re.compile(r"<!-- include ([\w-]+) -->")


def routes() -> list[web.RouteDef]:
    return [
        web.get("/stage", _serving("stage")),
        web.get("/duels", _serving("history")),
        web.get("/duels/{id}", _serving("replay")),
        web.get("/leaderboard", _serving("leaderboard")),
        web.get(f"/static/{{path:{_STATIC_PATH}}}", _static_file),
    ]


def page(name: str, status: int = 200) -> web.Response:
    """`static/NAME.html`, with each `<!-- include PART -->` replaced by `static/parts/PART.html`."""
    html = _assemble(STATIC / f"{name}.html")
    return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)


def _assemble(path: Path) -> str:
    html = path.read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda include: _assemble(STATIC / "parts" / f"{include[1]}.html"), html)


def _serving(name: str) -> Handler:
    async def serve(_: web.Request) -> web.Response:
        return page(name)

    return serve


async def _static_file(request: web.Request) -> web.Response:
    path = STATIC / request.match_info["path"]
    try:
        stat = path.stat()
    except OSError as error:
        raise NotFound("There is no such file.") from error
    version = f"{stat.st_mtime_ns:x}-{stat.st_size:x}"
    headers = {**_HEADERS, "ETag": f'W/"{version}"', "Vary": "Accept-Encoding"}
    if any(tag.value == version for tag in request.if_none_match or ()):
        return web.Response(status=304, headers=headers)
    plain, packed = await asyncio.to_thread(_encodings, path, version)
    headers["Content-Type"] = _CONTENT_TYPES[path.suffix[1:]]
    if "gzip" in request.headers.get("Accept-Encoding", "") and len(packed) < len(plain):
        return web.Response(body=packed, headers={**headers, "Content-Encoding": "gzip"})
    return web.Response(body=plain, headers=headers)


@functools.lru_cache(maxsize=512)
def _encodings(path: Path, version: str) -> tuple[bytes, bytes]:
    """A whole room loads the page at once over one wifi, so each version of a file is compressed once."""
    plain = path.read_bytes()
    return plain, gzip.compress(plain)
