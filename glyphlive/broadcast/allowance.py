"""The bandwidth cap, as a token bucket for one viewer's share."""

from collections.abc import Callable

BURST_S = 0.5


class Allowance:
    """Spending may overdraw it, since a message's size is known only once it is made."""

    def __init__(self, bytes_per_s: Callable[[], float | None]) -> None:
        self._bytes_per_s = bytes_per_s
        self._balance_bytes = 0.0
        self._updated_at = float("-inf")

    def available(self, now: float, reserve_bytes: float = 0) -> bool:
        """Whether anything may be sent: the balance covers the reserve, or can grow no further."""
        rate = self._bytes_per_s() or 0
        elapsed_s, self._updated_at = now - self._updated_at, now
        burst_bytes = rate * BURST_S
        self._balance_bytes = min(burst_bytes, self._balance_bytes + rate * elapsed_s) if rate else 0
        return self._balance_bytes >= min(reserve_bytes, burst_bytes)

    def spend(self, size_bytes: float) -> None:
        self._balance_bytes -= size_bytes
