"""The vault's spend.jsonl: a reservation before each cloud call, then the signed difference.

The sum of `usd` is therefore right at every moment, and errs high after a crash. Methods block on the disk.
"""

import logging
import secrets
import threading
from collections import defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from glyphlive.errors import OverBudget
from glyphlive.vault import DAY_MS, Lines, Tail, Vault, now_ms
from glyphlive.wording import dollars

log = logging.getLogger(__name__)

FILE = "spend.jsonl"
_ROUNDING_USD = 1e-9

Timestamp = Annotated[float, Meta(ge=0, lt=1e14)]
"""Epoch milliseconds."""


class Spend(Struct, frozen=True):
    month: str  # YYYY-MM, in UTC
    spent_usd: float  # open reservations included
    cap_usd: float
    problems: list[str] = []  # lines that could not be counted


class Entry(Struct, frozen=True, kw_only=True):
    ts: int  # a settlement repeats its reservation's, so that both fall in one month
    usd: float
    recipe: str
    model: str
    id: str
    estimated: bool


class _Charge(Struct):
    """All that counts of a line, whichever program wrote it."""

    ts: Timestamp
    usd: float


class Ledger:
    def __init__(self, vault: Vault, cap_usd: float) -> None:
        self._vault = vault
        self._cap_usd = cap_usd
        self._counting = threading.Lock()
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._problems: list[str] = []
        self._tail = Tail(vault.arena / FILE, _Charge)

    def spend(self) -> Spend:
        month = _month_of(now_ms() // DAY_MS)
        with self._counting:
            last = self._count_whole_lines()
            spent_usd = self._totals[month] + sum(
                charge.usd for charge in last.records if _month_of(charge.ts // DAY_MS) == month
            )
            return Spend(month, round(spent_usd, 9) + 0.0, self._cap_usd, self._problems + last.problems)

    def reserve(self, usd: float, *, recipe: str, model: str) -> Entry:
        """Returns once the reservation is on the disk. Raises OverBudget, or Unavailable."""
        with self._vault.lock():
            spend = self.spend()
            if usd and spend.spent_usd + usd > self._cap_usd + _ROUNDING_USD:
                raise OverBudget(
                    f"{model} could cost up to {dollars(usd)}, and {dollars(spend.spent_usd)} of the "
                    f"{dollars(self._cap_usd)} cap for {spend.month} is spent or reserved, so nothing was "
                    "sent. Raise `monthly_cap_usd` in [budget], lower max_tokens, or use a local model."
                )
            entry = Entry(
                ts=now_ms(), usd=usd, recipe=recipe, model=model, id=secrets.token_hex(8), estimated=True
            )
            self._vault.append(FILE, entry)
        return entry

    def settle(self, reservation: Entry, usd: float, *, estimated: bool) -> None:
        self._vault.append(FILE, replace(reservation, usd=usd - reservation.usd, estimated=estimated))

    def _count_whole_lines(self) -> Lines[_Charge]:
        """Returns the unfinished last line."""
        growth = self._tail.read()
        if growth.afresh:
            self._totals.clear()
            self._problems.clear()
        for charge in growth.added.records:
            self._totals[_month_of(charge.ts // DAY_MS)] += charge.usd
        for problem in growth.added.problems:
            log.warning("%s", problem)
        self._problems += growth.added.problems
        return growth.unfinished


@lru_cache(maxsize=1024)
def _month_of(day: float) -> str:
    return f"{datetime.fromtimestamp(day * 86_400, UTC):%Y-%m}"
