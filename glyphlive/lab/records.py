"""What the lab keeps in the vault. Glyph Arena reads the same files, so its names are fixed and ours sit
beside them. `ts` is epoch milliseconds."""

import hashlib
from functools import cached_property
from typing import Any, Literal, get_args

from msgspec import Struct, field

from glyphlive.wording import counted, dollars

Kind = Literal["drafting", "decision", "research", "planning", "video_script", "coding", "general"]
Weight = Literal["light", "middle", "heavy"]
Letter = Literal["a", "b"]
Winner = Literal["a", "b", "tie"]
Outcome = Literal["a", "b", "tie", "pending", "error"]
Verdict = Literal["best", "equivalent_cheaper", "home_only", "provisional"]
Style = Literal["plain", "concise", "expert"]
Tool = Literal["vault", "js", "web"]

KINDS: tuple[Kind, ...] = get_args(Kind)
WEIGHTS: tuple[Weight, ...] = get_args(Weight)
TOOLS: tuple[Tool, ...] = get_args(Tool)
ANY = "*"
UNKNOWN = "unknown"
"""The domain of a task that nothing placed. It stays on local models."""

ROUNDS_FILE = "sentinels.jsonl"


def task_id(prompt: str) -> str:
    """The same words give the same id, whatever their spacing, which is what makes an import idempotent."""
    return hashlib.sha256(" ".join(prompt.split()).encode(errors="replace")).hexdigest()[:16]


class League(Struct, frozen=True, order=True, gc=False):
    domain: str = ANY
    kind: str = ANY
    weight: str = ANY

    def lookup_order(self) -> list["League"]:
        """This league, then the pools whose route it takes when it has none."""
        domain, kind, weight = self.domain, self.kind, self.weight
        chain = [
            League(domain, kind, weight), League(domain, kind), League(domain),
            League(ANY, kind, weight), League(ANY, kind), League(),
        ]  # fmt: skip
        return list(dict.fromkeys(chain))

    def __str__(self) -> str:
        parts = [part for part in (self.kind, self.weight) if part != ANY]
        if self.domain == ANY:
            return " / ".join(["any domain", *parts]) if parts else "all tasks"
        return " / ".join([self.domain, *parts])


class Check(Struct, frozen=True, omit_defaults=True):
    """A mechanical checker. checks.py says which fields each type takes."""

    type: str
    expect: float | None = None
    tolerance: float | None = None
    keys: list[str] | None = None
    schema: dict[str, Any] | None = None
    code: str | None = None
    n: int | None = None
    all: list[str] | None = None
    pattern: str | None = None
    flags: str | None = None


class Task(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    id: str
    source: str  # ghost (imported history), custom or sentinel
    domain: str
    kind: Kind
    weight: Weight
    prompt: str
    expected: str | None = None
    check: Check | None = None
    ts: float | None = None
    origin: str | None = None  # the tool whose history held it
    home_only: bool | None = None  # the user's word; None leaves it to the sorter
    corrected: bool = False  # the user chose its league, so sorting again leaves it alone
    removed: bool = False  # kept, so that the next import does not bring it back

    @property
    def league(self) -> League:
        return League(self.domain, self.kind, self.weight)


class Recipe(Struct, frozen=True, kw_only=True):
    id: str
    label: str = ""
    cli: str  # the provider's name
    model: str
    base_url: str | None = field(default=None, name="baseUrl")
    prompt: Style = "plain"
    system: str | None = None  # the user's own system prompt, which replaces the style
    context: Literal["none", "domain"] = "none"
    tools: str = "none"  # or any of TOOLS, joined with "+"
    max_tokens: int | None = None
    active: bool = True
    source: str = "user"

    @property
    def name(self) -> str:
        return self.label or self.id

    @property
    def contestant(self) -> str:
        return f"{self.cli}/{self.model}"

    def uses(self, tool: Tool) -> bool:
        return tool in self.tools.split("+")


class Checked(Struct, frozen=True, gc=False):
    passed: bool = field(name="pass")
    detail: str = ""


class Side(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    recipe: str
    ok: bool
    reply: str
    ms: float
    cost_usd: float
    model: str | None = None  # the recipe's at the time, since a recipe can be edited
    status: str | int | None = None  # when not ok: error, empty, budget or refused
    error: str | None = None
    check: Checked | None = None
    forwarded: bool = False  # its local server passed the call on to a cloud
    notes: tuple[str, ...] = ()  # the notes that the model was shown


class Duel(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    id: str
    ts: float
    task: Task
    league: League
    a: Side
    b: Side
    outcome: Outcome
    decided_by: str  # check, agree, judge, pick or none
    why: str | None = None
    model_labelled: bool = False
    run: str | None = None

    def side(self, letter: Letter) -> Side:
        return self.a if letter == "a" else self.b


class Pick(Struct, frozen=True, gc=False):
    ts: float
    duel: str
    winner: Winner
    left: str = "a"
    ms: float = 0
    route: str | None = None  # the recipe that had the route just before this pick


class Round(Struct, frozen=True, kw_only=True):
    """One recipe's weekly turn at the sentinel tasks, which are listed by id."""

    ts: float
    recipe: str
    model: str
    passed: list[str] = []
    failed: list[str] = []
    lost: list[str] = []  # those that it used to pass, and now failed twice
    error: str | None = None  # why the round could not be finished


class Route(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An empty `recipe` says that nothing may take these tasks, and stops the lookup."""

    domain: str
    kind: str
    weight: str
    recipe: str
    cli: str
    model: str
    base_url: str | None = None
    prompt: str
    context: str
    tools: str
    verdict: Verdict
    why: str
    confidence: float
    games: int
    runner_up: str | None = None
    updated_at: str | int

    @property
    def league(self) -> League:
        return League(self.domain, self.kind, self.weight)


class Suspended(Struct, frozen=True):
    model: str
    domain: str
    until: str
    why: str

    def __str__(self) -> str:
        return f"Suspended until {self.until[:10]}: {self.model} in {self.domain}, for {self.why}."


class Budget(Struct, frozen=True):
    month: str
    cap_usd: float
    spent_usd: float

    def __str__(self) -> str:
        return f"Spent in {self.month}: {dollars(self.spent_usd)} of {dollars(self.cap_usd)}."


class Unblinding(Struct, frozen=True):
    picks: int
    agree: int
    score: float | None

    def __str__(self) -> str:
        return f"Unblinding: {self.agree} of {counted(self.picks, 'pick')} matched the route then in force."


class Policy(Struct, dict=True):
    schema: str
    generated_at: str
    generator: str
    routes: list[Route]
    suspended: list[Suspended]
    home_only: list[str]
    budget: Budget
    unblinding: Unblinding

    def route_for(self, league: League) -> Route | None:
        routes = self._by_league
        return next((routes[pool] for pool in league.lookup_order() if pool in routes), None)

    @cached_property
    def _by_league(self) -> dict[League, Route]:
        return {route.league: route for route in self.routes}
