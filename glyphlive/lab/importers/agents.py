"""The logs of command-line tools, which put much into the user's turn that the user never typed."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TextIO

from glyphlive.lab.importers.chats import Fields, text_of
from glyphlive.lab.importers.report import Found, Skip, Typed
from glyphlive.limits import PROMPT_BYTES

AIDER_HEADING = "# aider chat started at "

_EMBEDDED = re.compile(r"<(system-reminder|ide_opened_file)>.*?(?:</\1>|\Z)", re.S)
_INJECTED = re.compile(
    r"\s*(?:<(?:task-notification|command-|local-command-|bash-(?:input|std)|user-memory-input|teammate-message"
    r"|user-prompt-submit-hook|environment_context|user_instructions|user_shell_command|turn_aborted)"
    r"|\[Request interrupted|# AGENTS\.md instructions|Caveat: The messages below"
    r"|This session is being continued from|/[a-z][\w:-]*(?:\s|\Z))"
)
_AIDER_QUESTION = re.compile(r"\A/(?:ask|code|architect)\s+")

_LLM_RESPONSES = "SELECT prompt, datetime_utc, conversation_id, {attached} FROM responses ORDER BY rowid"
_LLM_RESPONSE_EXTRAS = {
    "prompt_attachments": "id IN (SELECT response_id FROM prompt_attachments)",
    "prompt_fragments": "id IN (SELECT response_id FROM prompt_fragments)",
}
_LLM_TURNS = """
    SELECT prompt, datetime_utc, thread_id, {attached}
    FROM turns JOIN turn_search ON turn_id = turns.id ORDER BY turns.rowid
"""
_LLM_TURN_EXTRAS = {
    "parts": "parent_message_hash IN (SELECT message_hash FROM parts WHERE type = 'attachment')",
    "turn_fragments": "turns.id IN (SELECT turn_id FROM turn_fragments WHERE kind = 'prompt')",
}


def is_claude_code(record: Fields) -> bool:
    spoken = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
    return spoken or ("type" in record and ("sessionId" in record or "leafUuid" in record))


def read_claude_code(record: Fields, _first: Fields) -> Iterator[Found]:
    if record.get("type") != "user":
        return
    content = record["message"].get("content")
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    flagged = any(record.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary"))
    if flagged or any(block.get("type") == "tool_result" for block in blocks):
        yield Skip.NOT_TYPED
        return
    text, attached = text_of(content)
    typed, embedded = _EMBEDDED.subn("", text)
    if embedded and not typed.strip():
        yield Skip.NOT_TYPED
    else:
        attached = attached or "<ide_selection>" in typed
        yield _if_typed(Typed(typed, record.get("timestamp"), record.get("sessionId") or "", attached))


def is_codex(record: Fields) -> bool:
    logged = record.get("type") in ("session_meta", "event_msg", "response_item", "turn_context")
    return (logged and "payload" in record) or (
        "ts" in record and "text" in record and "prompt" not in record
    )


def read_codex(record: Fields, first: Fields) -> Iterator[Found]:
    """Only events are read, since a `response_item` repeats each prompt among injected text."""
    if "text" in record and "type" not in record:
        yield _if_typed(Typed(record["text"], record.get("ts"), record.get("session_id")))
    if record.get("type") != "event_msg":
        return
    event = record["payload"]
    if event.get("type") == "user_message":
        text, attached = event["message"], bool(event.get("images") or event.get("local_images"))
    elif event.get("type") == "item_completed" and event["item"].get("type") == "UserMessage":
        text, attached = text_of(event["item"].get("content"))
    else:
        return
    started_by = (first.get("payload") or {}).get("source")
    if isinstance(started_by, dict) and "subagent" in started_by:
        yield Skip.NOT_TYPED
    else:
        request = text.rpartition("## My request for Codex:")[2]  # an editor puts its open tabs first
        yield _if_typed(Typed(request, record.get("timestamp"), "", attached))


def read_aider(file: TextIO) -> Iterator[Found]:
    """A heading in a reply starts like a user's line, but does not end with two spaces."""
    started = ""
    lines = (line.rstrip("\n") for line in iter(partial(file.readline, 32 * PROMPT_BYTES), ""))
    for is_users, run in groupby(lines, lambda line: line.startswith("#### ") and line.endswith("  ")):
        if not is_users:
            for line in run:
                started = line.removeprefix(AIDER_HEADING) if line.startswith(AIDER_HEADING) else started
            continue
        text = ""
        for line in run:
            text += line[5:-2] + "\n" if len(text) <= 2 * PROMPT_BYTES else ""
        blank = text.strip() == "<blank>"
        yield Skip.NOT_TYPED if blank else _if_typed(Typed(_AIDER_QUESTION.sub("", text), started, started))


def read_llm(path: Path) -> Iterator[Found]:
    """Both generations of llm's log. A database that is not llm's gives nothing. Raises sqlite3.Error."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = partial(bytes.decode, errors="replace")
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        for needed, query, extras in (
            ({"responses"}, _LLM_RESPONSES, _LLM_RESPONSE_EXTRAS),
            ({"turns", "turn_search"}, _LLM_TURNS, _LLM_TURN_EXTRAS),
        ):
            if needed <= tables:
                tests = [test for table, test in extras.items() if table in tables] or ["0"]
                for text, when, thread, attached in database.execute(
                    query.format(attached=" OR ".join(tests))
                ):
                    typed = isinstance(text, str) and (text or attached)  # a tool's result has no prompt
                    yield Typed(text, when, thread, bool(attached)) if typed else Skip.NOT_TYPED


def _if_typed(message: Typed) -> Found:
    return Skip.NOT_TYPED if _INJECTED.match(message.text) else message
