"""One corner in `v1.alis`, the live protocol of asciinema-player."""

from websockets.frames import Opcode

from glyphlive.broadcast.messages import DuelChanged, Keyframe, Message, Output, StageCleared
from glyphlive.duel.records import Duel, Side
from glyphlive.limits import COLS, ROWS

SUBPROTOCOL = "v1.alis"
_INIT, _OUTPUT, _EXIT = b"\x01", b"o", b"x"
_NO_THEME = b"\x00"


class Alis:
    """One endless stream: each new take is an init, which resets the player, so an embed follows the show."""

    opcode = Opcode.BINARY
    opening: tuple[bytes, ...] = (b"ALiS\x01",)

    def __init__(self, side: Side, duel: Duel | None) -> None:
        self._side = side
        self._take = duel and (duel.id, duel.take)
        self._exited = duel is not None and duel.corners[side].exit_code is not None
        self._last_id = 0
        self._time_us = 0

    def encode(self, message: Message) -> list[bytes]:
        match message:
            case Output(events=events):
                own = (event for event in events if event[0] == self._side)
                return [self._event(_OUTPUT, _microseconds(t), _string(text)) for _, t, text in own]
            case Keyframe(corner=self._side):
                self._time_us = _microseconds(message.t)
                return [self._init(message.data)]
            case DuelChanged(duel=duel):
                return self._follow_take((duel.id, duel.take)) + self._exit(duel)
            case StageCleared():
                return self._follow_take(None)
        return []

    def restate(self, notices: list[Message]) -> list[bytes]:
        return [self._init("")]

    def _follow_take(self, take: tuple[str, int] | None) -> list[bytes]:
        if take == self._take:
            return []
        self._take, self._exited, self._time_us = take, False, 0
        return [self._init("")]

    def _exit(self, duel: Duel) -> list[bytes]:
        status = duel.corners[self._side].exit_code
        if status is None or self._exited:
            return []
        self._exited = True
        return [self._event(_EXIT, self._time_us, _integer(status % 256))]

    def _init(self, keyframe: str) -> bytes:
        numbers = (self._last_id, self._time_us, COLS, ROWS)
        return b"".join([_INIT, *map(_integer, numbers), _NO_THEME, _string(keyframe)])

    def _event(self, code: bytes, time_us: int, body: bytes) -> bytes:
        interval_us = max(0, time_us - self._time_us)
        self._time_us += interval_us
        self._last_id += 1
        return code + _integer(self._last_id) + _integer(interval_us) + body


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)


def _integer(value: int) -> bytes:
    """Unsigned LEB128."""
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def _string(text: str) -> bytes:
    data = text.encode()
    return _integer(len(data)) + data
