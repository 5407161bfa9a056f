from hypothesis import given
from hypothesis import strategies as st

from glyphlive.models.sse import Event, EventReader


def read(*pieces):
    reader = EventReader()
    return [event for piece in pieces for event in reader.feed(piece)] + reader.close()


def test_fields_comments_and_errors():
    stream = (
        b"\xef\xbb\xbfdata:1\n\n: keep-alive\n\nid: 7\ndata: a\ndata: b\n\nerror: x\n\nevent: error\ndata: y"
    )
    assert read(stream) == [Event(b"1", False), Event(b"a\nb", False), Event(b"x", True), Event(b"y", True)]


def test_only_cr_and_lf_end_a_line():
    text = "a\u2028b\x85c\x0bd".encode()
    assert read(b"data: " + text + b"\n\n") == [Event(text, False)]


@given(
    st.lists(st.from_regex(rb"[^\s][^\r\n]{0,20}", fullmatch=True), max_size=6),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
    st.integers(1, 9),
)
def test_any_line_end_and_any_split_give_the_events_back(payloads, end, step):
    stream = b"".join(b": ping" + end + b"data: " + payload + end + end for payload in payloads)
    pieces = [stream[start : start + step] for start in range(0, len(stream), step)]
    assert [event.data for event in read(*pieces)] == payloads


@given(st.lists(st.sampled_from([b"\r", b"\n", b"data:", b"error:", b"event: error", b" ", b"x", b"\xff"])))
def test_garbage_reads_the_same_however_it_is_split(pieces):
    assert read(*pieces) == read(b"".join(pieces))
