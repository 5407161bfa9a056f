"""The user's own tasks, as rows of a CSV file or objects of a JSONL file."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from glyphlive.errors import BadInput
from glyphlive.lab.importers.report import Damage, Found, Written
from glyphlive.lab.importers.sources import Source
from glyphlive.lab.records import KINDS, WEIGHTS
from glyphlive.lab.tasks import NewTask
from glyphlive.spreadsheet import keyword, read_rows

CSV_BYTES = 64 * 1024**2
_OPTIONAL = ("domain", "kind", "weight", "expected", "check")


def is_plain(fields: Mapping[str, Any]) -> bool:
    return "prompt" in map(keyword, fields)


def read_csv(source: Source) -> Iterator[Found]:
    """Raises BadInput, and NoHeader for a file that is not a table of prompts."""
    data = source.stream.read(CSV_BYTES + 1)
    if len(data) > CSV_BYTES:
        raise BadInput(
            f"{source.name} is not JSON, and too large for a CSV ({CSV_BYTES // 1024**2} MB). Split it."
        )
    for row in read_rows(data, source.name, ["prompt"], _OPTIONAL):
        yield read_task(row.cells, row.line)


def read_task(fields: Mapping[str, Any], line: int) -> Found:
    given = {keyword(name): value for name, value in fields.items() if value not in (None, "")}
    prompt = given.get("prompt")
    if not isinstance(prompt, str):
        return Damage(line, "it has no prompt")
    texts = {name: _text(given[name]) for name in _OPTIONAL if name in given}
    if any("\ufffd" in text for text in (prompt, *texts.values())):
        return Damage(line, "it is not UTF-8 text; save the file as UTF-8")
    chosen: dict[str, Any] = {}
    for name, choices in (("kind", KINDS), ("weight", WEIGHTS)):
        if texts.get(name):
            chosen[name] = re.sub(r"[\s-]+", "_", keyword(texts[name])).removesuffix("s")
            if chosen[name] not in choices:
                return Damage(line, f"a {name} is one of {', '.join(choices)}, not {texts[name][:40]!r}")
    task = NewTask(
        whole(prompt), texts.get("domain"), expected=texts.get("expected"), check=texts.get("check"), **chosen
    )
    return Written(task, line)


def whole(text: str) -> str:
    """Without the halves of surrogate pairs that JSON allows and UTF-8 does not."""
    return text.encode(errors="ignore").decode()


def _text(value: object) -> str:
    return whole(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).strip()
