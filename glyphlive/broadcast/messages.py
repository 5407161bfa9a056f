"""Everything that `/ws` carries, as JSON text messages tagged by `type`."""

from typing import Literal

from msgspec import Struct

from glyphlive.duel.records import Duel, Event, Side
from glyphlive.ranking.records import Bracket


class DuelChanged(Struct, tag="duel"):
    """The duel on stage, as viewers may see it. A new `id` or `take` clears both screens."""

    duel: Duel


class StageCleared(Struct, tag="lobby"):
    """No duel is on stage any more."""


class Composing(Struct, tag="composing"):
    """A model at work. `text` goes at `offset` code points into its answer, replacing what followed."""

    duel: str
    corner: Side
    state: Literal["waiting", "thinking", "writing", "done"]
    elapsed_s: float
    chunks: int | None = None  # pieces streamed so far; None in a blind duel
    offset: int = 0
    text: str = ""


class Output(Struct, tag="output"):
    """What the PTYs wrote."""

    duel: str
    events: list[Event]


class Keyframe(Struct, tag="keyframe"):
    """Replaces a corner's screen with the one that it had at `t`."""

    duel: str
    corner: Side
    t: float
    data: str


class Playback(Struct, tag="playback"):
    """The presenter's hold on everyone's replay: it stood at `t` when the server's clock read `at`."""

    duel: str
    playing: bool
    t: float
    at: float
    speed: float = 1


class Tick(Struct, tag="tick"):
    """The server's clock and the size of the crowd. It also keeps idle proxies open."""

    now: float
    web: int
    ssh: int


class BracketChanged(Struct, tag="tournament"):
    """The tournament in progress, if any."""

    bracket: Bracket | None


Message = DuelChanged | StageCleared | Composing | Output | Keyframe | Playback | Tick | BracketChanged
