from glyphlive.broadcast.log import Log
from glyphlive.broadcast.pings import OVERDUE_S, Pings


def ping_times(bytes_per_s_by_second, crowd):
    log = Log(keep_s=5, keep_bytes=10_000_000)
    pings, times = Pings(log, 0), []
    for turn in range(1, 8 * len(bytes_per_s_by_second)):
        log.append(bytes(bytes_per_s_by_second[turn // 8] // 8), turn / 8)
        if pings.take(turn / 8, crowd):
            times.append(turn / 8)
    return times


def test_a_small_room_is_pinged_often_but_only_while_output_flows():
    times = ping_times([300_000] * 2 + [0] * 5, crowd=10)
    assert len(times) >= 7 and max(times) < 2


def test_a_large_crowd_is_pinged_once_early_in_each_stream_that_outruns_a_phone():
    assert ping_times([45_000] * 10, crowd=10_000) == []
    first, second = ping_times(([300_000] * 5 + [0] * 2) * 2, crowd=10_000)
    assert first < 1 and 7 < second < 8


def test_a_ping_falls_overdue_once():
    log = Log(keep_s=5, keep_bytes=10_000_000)
    pings = Pings(log, 0)
    log.append(bytes(100_000), 1)
    assert pings.take(1, crowd=1)
    assert [pings.overdue(1 + OVERDUE_S * share) for share in (0.9, 1.1, 1.2)] == [None, 1, None]
