"""What is on stage now: all that the messages so far add up to, and so all that a joiner needs."""

from msgspec.structs import replace

from glyphlive.broadcast.messages import (
    BracketChanged,
    Composing,
    DuelChanged,
    Keyframe,
    Message,
    Output,
    Playback,
    StageCleared,
)
from glyphlive.duel.records import SIDES, Duel, Side
from glyphlive.ranking.records import Bracket
from glyphlive.terminal.screen import Screen


class Stage:
    def __init__(self) -> None:
        self.duel: Duel | None = None
        self.playback: Playback | None = None
        self.bracket: Bracket | None = None
        self._begin_take(None)

    def screen(self, side: Side) -> Screen:
        """A new take or a keyframe brings a new object, so ask each time."""
        return self._screens[side]

    def composing(self, side: Side) -> Composing | None:
        """The corner's latest progress, with all of its text so far."""
        return self._composing.get(side)

    def holds(self, duel_id: str) -> bool:
        return self.duel is not None and self.duel.id == duel_id

    def apply(self, message: Message) -> None:
        match message:
            case Output(events=events):
                for side in SIDES:
                    if own := [event for event in events if event[0] == side]:
                        self._screens[side].feed("".join([text for _, _, text in own]))
                        self._drawn_until[side] = own[-1][1]
            case Keyframe(corner=side):
                self._screens[side] = Screen()
                self._screens[side].feed(message.data)
                self._drawn_until[side] = message.t
            case DuelChanged(duel=duel):
                self.duel = duel
                if self._take != (duel.id, duel.take):
                    self._begin_take((duel.id, duel.take))
            case StageCleared():
                self.duel = None
                self._begin_take(None)
            case Composing(corner=side):
                kept = self._composing[side].text[: message.offset] if side in self._composing else ""
                self._composing[side] = replace(message, offset=0, text=kept + message.text)
            case Playback():
                self.playback = message
            case BracketChanged():
                self.bracket = message.bracket

    def notices(self) -> list[Message]:
        """Everything but the screens."""
        if self.duel is None:
            return [StageCleared(), BracketChanged(self.bracket)]
        progress = self._composing.values() if self.duel.phase == "composing" else ()
        held = [self.playback] if self.playback else []
        return [DuelChanged(self.duel), *progress, *held, BracketChanged(self.bracket)]

    def keyframes(self) -> list[Keyframe]:
        """One for each corner that has drawn something."""
        if self.duel is None:
            return []
        return [
            Keyframe(self.duel.id, side, self._drawn_until[side], self._screens[side].keyframe())
            for side in SIDES
            if side in self._drawn_until
        ]

    def _begin_take(self, take: tuple[str, int] | None) -> None:
        self._take = take
        self._screens = {side: Screen() for side in SIDES}
        self._drawn_until: dict[Side, float] = {}
        self._composing: dict[Side, Composing] = {}
        self.playback = None
