"""What the referee is asked and what it answers. static/js/shader/judge.js is the other end."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from glyphlive.duel.records import Kind
from glyphlive.errors import Unavailable
from glyphlive.shader.footage import Footage, encode_footage

ShaderStatus = Literal["OK", "COMPILE_ERROR", "BLANK", "STATIC", "TIMEOUT"]

REPORT_BYTES = 2 * 1024 * 1024


class Allowance(Struct, frozen=True):
    """The time that one shader is given."""

    stall_s: float = 10  # to compile, or to draw any one frame
    filming_s: float = 4  # footage is sized to take about this long, or up to three times it if small

    @property
    def deadline_s(self) -> float:
        """When a referee that has not answered at all is given up on."""
        return 30 + 4 * self.stall_s + 3 * self.filming_s


class Case(Struct, frozen=True):
    kind: Kind
    source: str
    allowance: Allowance


class Ruling(Struct, frozen=True, kw_only=True):
    status: ShaderStatus
    detail: str | None = None  # one sentence for viewers; never quotes the source
    log: str = ""  # the compiler's and the linker's own words
    renderer: str = ""
    error_lines: list[int] = []
    footage: bytes | None = None  # the `.frames` artifact
    playable: bool = False  # safe to give to a viewer's GPU


class _Judged(Struct, tag="judged"):
    status: ShaderStatus
    detail: str | None
    log: str
    renderer: str
    error_lines: list[Annotated[int, Meta(ge=1)]]
    footage: Footage | None
    playable: bool


class _Unable(Struct, tag="unable"):
    """The browser is at fault, not the shader."""

    reason: str


def read_report(report: str) -> Ruling:
    """Raises Unavailable if the browser could not judge."""
    try:
        found: _Judged | _Unable = msgspec.json.decode(report, type=_Judged | _Unable)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unavailable(f"The referee's report cannot be read: {error}.") from error
    if isinstance(found, _Unable):
        raise Unavailable(f"The referee cannot judge this shader. {found.reason}")
    fields = msgspec.structs.asdict(found)
    fields["footage"] = found.footage and encode_footage(found.footage)
    return Ruling(**fields)
