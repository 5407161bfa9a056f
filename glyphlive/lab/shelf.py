"""The notes that one answer may draw on, as vault context or as search results."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from glyphlive.lab.files import Lab
from glyphlive.lab.notes import Note, notes_folder, ranked, read_notes, words_in
from glyphlive.lab.privacy import Privacy

_RESULTS = 5
_EXCERPT_CHARACTERS = 700
_SHORTEST_USEFUL_BYTES = 100


class Shelf(NamedTuple):
    """Private notes are kept from tasks that may leave even when the model is local: its answer goes on to
    a judge, or into the next turn of a conversation."""

    domain: str
    task_stays_home: bool
    model_is_home: bool


class Passage(NamedTuple):
    text: str
    notes: list[str]


def context_for(lab: Lab, shelf: Shelf, prompt: str) -> Passage:
    """The domain's notes, those nearest the prompt first, up to the size budget."""
    privacy = Privacy(lab)
    notes = [
        it for it in read_notes(notes_folder(lab)) if shelf.domain in it.domains(privacy.settings.domains)
    ]
    room, parts, used = privacy.settings.context_bytes, [], []
    for note in _visible((note for _, note in ranked(notes, prompt)), shelf, privacy):
        part = f"## {note.path}\n{note.text.strip()}\n\n".encode()[:room]
        parts.append(part.decode(errors="ignore"))
        used.append(note.path)
        if (room := room - len(part)) < _SHORTEST_USEFUL_BYTES:
            break
    return Passage("".join(parts), used)


def search(lab: Lab, shelf: Shelf, query: str) -> Passage:
    notes = [*_visible(read_notes(notes_folder(lab)), shelf, Privacy(lab))]
    found = [note for score, note in ranked(notes, query)[:_RESULTS] if score]
    results = "\n\n".join(f"## {note.path}\n{_excerpt(note, query)}" for note in found)
    return Passage(results or "No note matches.", [note.path for note in found])


def sendable_notes(lab: Lab, privacy: Privacy) -> set[str]:
    return {
        it.path for it in read_notes(notes_folder(lab)) if privacy.may_leave(it)
    } & privacy.confirmed_notes


def _visible(notes: Iterable[Note], shelf: Shelf, privacy: Privacy) -> Iterable[Note]:
    if shelf.task_stays_home:
        return notes
    seen = (note for note in notes if shelf.model_is_home or note.path in privacy.confirmed_notes)
    return filter(privacy.may_leave, seen)


def _excerpt(note: Note, query: str) -> str:
    rarest = min((word for word in words_in(query) if word in note.words), key=note.words.__getitem__)
    hit = re.search(re.escape(rarest), note.text, re.I)
    start = max(0, hit.start() - _EXCERPT_CHARACTERS // 3) if hit else 0
    return note.text[start : start + _EXCERPT_CHARACTERS].strip()
