"""Recognises a file by what it holds, whatever its name, and reads it."""

import io
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple, TextIO

from glyphlive.errors import BadInput
from glyphlive.lab.importers import agents, chats, plain
from glyphlive.lab.importers.chats import Fields
from glyphlive.lab.importers.objects import Object, Objects
from glyphlive.lab.importers.report import Damage, Found, Typed
from glyphlive.lab.importers.sources import Source

OWN_TASKS = "your own tasks"
KNOWN_FORMATS = (
    "ChatGPT, Claude.ai, Claude Code, Codex CLI, aider, llm, Open WebUI, and CSV or JSONL with a `prompt`"
)

_JSON = re.compile(r'\s*(?:\{|\[\s*[\[\]{])|(?:.*\n){1,5}?[ \t]*(?:\[\s*)?\{\s*"[^"]')
_MOST_FAULTS_BEFORE_A_FORMAT = 100
_MISSHAPEN = (AttributeError, KeyError, TypeError)

Reader = Callable[[Fields, Fields], Iterator[Found]]  # given a record, and the file's first
Reading = Iterator[tuple[str, Found | None]]
"""Each finding with its format's name. None marks a record without a prompt, so that progress can be told."""


class JsonFormat(NamedTuple):
    name: str
    recognises: Callable[[Fields], bool]
    read: Reader | None  # None for the user's own tasks


_JSON_FORMATS = (
    JsonFormat("ChatGPT", chats.is_chatgpt, chats.read_chatgpt),
    JsonFormat("Claude.ai", chats.is_claude, chats.read_claude),
    JsonFormat("Open WebUI", chats.is_open_webui, chats.read_open_webui),
    JsonFormat("Claude Code", agents.is_claude_code, agents.read_claude_code),
    JsonFormat("Codex CLI", agents.is_codex, agents.read_codex),
    JsonFormat(OWN_TASKS, plain.is_plain, None),
)


def read_source(source: Source) -> Reading:
    """Raises one of sources.UNREADABLE. A file of no known format gives nothing, or raises NoHeader."""
    if source.head.startswith(b"SQLite format 3\0"):
        yield from _read_database(source)
        return
    encoding = json.detect_encoding(source.head)
    head = source.head.decode(encoding, errors="ignore")
    if head.lstrip().startswith((agents.AIDER_HEADING, "#### ")) or source.name.endswith("chat.history.md"):
        with io.TextIOWrapper(source.stream, encoding, errors="replace") as text:
            yield "aider", None
            yield from (("aider", found) for found in agents.read_aider(text))
    elif _JSON.match(head):
        with io.TextIOWrapper(source.stream, encoding, errors="replace") as text:
            yield from _read_json(text, source.name)
    else:
        yield from ((OWN_TASKS, found) for found in plain.read_csv(source))


def _read_database(source: Source) -> Reading:
    with source.on_disk() as path:
        try:
            yield from (("llm", found) for found in agents.read_llm(path))
        except sqlite3.Error as error:
            raise BadInput(f"{source.name} cannot be read as llm's log: {error}.") from None


def _read_json(text: TextIO, name: str) -> Reading:
    objects, passed = iter(Objects(text)), list[Object | Damage]()
    for first in objects:
        fields = first.fields if isinstance(first, Object) else {}
        if known := next((it for it in _JSON_FORMATS if it.recognises(fields)), None):
            break
        if len(passed) < _MOST_FAULTS_BEFORE_A_FORMAT:
            passed.append(Object(first.line, {}) if isinstance(first, Object) else first)
    else:
        if passed and isinstance(passed[0], Damage):
            raise BadInput(f"{name}, line {passed[0].line}: {passed[0].what}.")
        return
    lost = False  # inside a damaged conversation, whose pieces should count as one fault
    for record in chain(passed, [first], objects):
        yield known.name, None
        if isinstance(record, Damage):
            if not lost:
                yield known.name, record
            lost = known.read is not None
        elif known.read is None:
            yield known.name, plain.read_task(record.fields, record.line)
        else:
            lost = lost and not known.recognises(record.fields)
            yield from ((known.name, found) for found in _findings(known.read, record, fields))


def _findings(read: Reader, record: Object, first: Fields) -> Iterator[Found]:
    """Tools change their formats, so no field can be relied on to be there, or to be of its type."""
    conversation = object()
    try:
        for found in read(record.fields, first):
            if isinstance(found, Typed):
                found = found._replace(
                    text=plain.whole(found.text),
                    thread=conversation if found.thread is None else found.thread,
                )
            yield found
    except _MISSHAPEN:
        yield Damage(record.line, "it is not shaped as this format's records are")
