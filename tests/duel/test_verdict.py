import pytest

from glyphlive.duel.records import Corner, Corners, Duel, Measures, Verdict
from glyphlive.duel.verdict import decide


def drew(interest=0.5, status="OK"):
    return Corner(name="m", status=status, recorded=True, measures=Measures(works=True, interest=interest))


def failed(status, **fields):
    return Corner(name="m", status=status, **fields)


def votes(a=0, b=0, tie=0, both_bad=0):
    return {"votes": {"a": a, "b": b, "tie": tie, "both_bad": both_bad}}


STILL = Corner(name="m", status="OK", recorded=True, measures=Measures(works=False))


@pytest.mark.parametrize(
    ("a", "b", "context", "expected"),
    [
        (drew(), failed("VIOLATION"), votes(b=900), Verdict("a", "works")),
        (STILL, drew(status="TIMEOUT"), {}, Verdict("b", "works")),
        (drew(), failed("TRUNCATED"), {}, Verdict("a", "works")),
        (drew(), failed("TRUNCATED", out_of_default_budget=True), {}, Verdict("void")),
        (drew(), failed("PROVIDER_ERROR"), votes(a=3), Verdict("void")),
        (failed("REFUSED"), drew(), {}, Verdict("void")),
        (drew(), failed("OK", recorded=True), {}, Verdict("void")),
        (drew(0.9), drew(0.1), votes(a=1, b=2) | {"unattended": True}, Verdict("b", "audience")),
        (drew(), drew(), votes(a=2, b=2), Verdict("tie", "audience")),
        (drew(), drew(), votes(a=2, tie=2, both_bad=1), Verdict("tie", "audience")),
        (drew(0.9), drew(0.1), votes(), Verdict("none")),
        (drew(0.9), drew(0.1), {"unattended": True}, Verdict("a", "measures")),
        (drew(0.5), drew(0.51), {"unattended": True}, Verdict("tie", "measures")),
        (STILL, failed("NO_CODE"), {"unattended": True}, Verdict("tie", "measures")),
    ],
)
def test_the_cheapest_honest_rung_decides(a, b, context, expected):
    duel = Duel(
        id="x", kind="terminal", phase="done", prompt="", corners=Corners(a, b), created_at=0, **context
    )
    assert decide(duel) == expected
