"""Running totals of the websocket broadcast, for metrics and benchmarks."""

from dataclasses import dataclass


@dataclass(slots=True)
class Counters:
    joined: int = 0
    refused: int = 0  # at the viewer limit
    dropped: int = 0  # dead
    skips: int = 0  # times a viewer was sent keyframes in place of output
    sent_bytes: int = 0
    batches: int = 0  # writes to a group of viewers
    delay_s: float = 0  # summed over batches: how long their oldest message waited for its turn
