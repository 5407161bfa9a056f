"""`/metrics`, in Prometheus's text format. docs/operating.md lists them."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from glyphlive.broadcast.messages import DuelChanged, Message
from glyphlive.vitals import Vitals

_COUNTERS = {
    "joined": ("viewers_joined", "Websocket viewers who have joined."),
    "refused": ("viewers_refused", "Websocket viewers turned away at the limit."),
    "dropped": ("viewers_dropped", "Websocket viewers dropped as dead."),
    "skips": ("skips", "Times that a slow viewer was sent keyframes in place of output."),
    "sent_bytes": ("sent_bytes", "Bytes written to websocket viewers."),
}


def routes(read: Callable[[], Awaitable[list[Metric]]]) -> list[web.RouteDef]:
    process = ProcessCollector(registry=None)

    async def scrape(_: web.Request) -> web.Response:
        metrics = await read()
        metrics.append(gauge("tasks", "Tasks on the event loop.", len(asyncio.all_tasks())))
        metrics += await asyncio.to_thread(process.collect)  # it lists every descriptor
        body = generate_latest(_Reading(metrics))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [web.get("/metrics", scrape)]


def gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"glyphlive_{name}", meaning, value)


def counter(name: str, meaning: str, value: float) -> Metric:
    return CounterMetricFamily(f"glyphlive_{name}", meaning, value)


def of_servers(servers: Mapping[str, Vitals]) -> list[Metric]:
    viewers = GaugeMetricFamily("glyphlive_viewers", "Viewers watching now.", labels=["server", "transport"])
    delay = SummaryMetricFamily(
        "glyphlive_delay_seconds", "How long a batch waited to be written to its viewers.", labels=["server"]
    )
    lag = GaugeMetricFamily(
        "glyphlive_loop_lag_seconds", "The event loop's worst lateness in the last 15 s.", labels=["server"]
    )
    counters = {
        field: CounterMetricFamily(f"glyphlive_{name}", meaning, labels=["server"])
        for field, (name, meaning) in _COUNTERS.items()
    }
    for server, vitals in servers.items():
        viewers.add_metric([server, "web"], vitals.web)
        viewers.add_metric([server, "ssh"], vitals.ssh)
        delay.add_metric([server], vitals.counters.batches, vitals.counters.delay_s)
        lag.add_metric([server], vitals.loop_lag_s)
        for field, family in counters.items():
            family.add_metric([server], getattr(vitals.counters, field))
    return [viewers, delay, lag, *counters.values()]


class DuelTally:
    """Counts the duels that end on stage. A replay comes on already over, so it is not counted again."""

    def __init__(self) -> None:
        self._endings = Counter({"done": 0, "cancelled": 0})
        self._statuses: Counter[str] = Counter()
        self._in_play: str | None = None

    def hear(self, message: Message) -> None:
        if not isinstance(message, DuelChanged):
            return
        duel = message.duel
        if duel.over and duel.id == self._in_play:
            self._endings[duel.phase] += 1
            self._statuses.update(corner.status for corner in duel.corners if corner.status)
        self._in_play = None if duel.over else duel.id

    def metrics(self) -> list[Metric]:
        return [
            _labelled("duels", "Duels that have ended on stage.", "phase", self._endings),
            _labelled("corners", "The corners of those duels.", "status", self._statuses),
        ]


def _labelled(name: str, meaning: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = CounterMetricFamily(f"glyphlive_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family


class _Reading(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterator[Metric]:
        return iter(self._metrics)
