"""Who won a duel, by the cheapest honest rung. One duel is one verdict, however large the crowd."""

from glyphlive.duel.records import Choice, Corner, Duel, Measures, Verdict

MEASURED_TIE = 0.03


def decide(duel: Duel) -> Verdict:
    a, b = duel.corners.a, duel.corners.b
    if voids(a) or voids(b):
        return Verdict("void")
    if works(a) != works(b):
        return Verdict("a" if works(a) else "b", "works")
    if duel.votes and any(duel.votes.values()):
        return _by_audience(duel.votes)
    if not duel.unattended:
        return Verdict("none")
    if not (works(a) and a.measures and b.measures):
        return Verdict("tie", "measures")
    lead = score(a.measures) - score(b.measures)
    return Verdict("tie" if abs(lead) < MEASURED_TIE else "a" if lead > 0 else "b", "measures")


def works(corner: Corner) -> bool:
    """Whether it drew visible, changing frames, whatever its exit status."""
    return corner.measures is not None and corner.measures.works


def score(measures: Measures) -> float:
    """From 0 to 1: mostly how interesting the picture is, then the craft that a viewer would notice."""
    craft = [
        1 - (measures.flicker or 0),
        1 - min(abs(measures.duration_error_s or 0) / 5, 1),
        min(measures.fps / 24, 1) if measures.fps is not None else 1,
        not measures.malformed,
        not measures.scrolls,
        measures.restored is not False,
    ]
    return 0.6 * measures.interest + 0.4 * sum(craft) / len(craft)


def voids(corner: Corner) -> bool:
    """A failure that is not the model's own: the provider's, the gate's, or ours to measure what it drew."""
    unmeasured = corner.recorded and corner.measures is None
    return corner.call_failed or corner.out_of_default_budget or unmeasured


def _by_audience(votes: dict[Choice, int]) -> Verdict:
    a, b, even = votes["a"], votes["b"], votes["tie"] + votes["both_bad"]
    if a == b or even > max(a, b):
        return Verdict("tie", "audience")
    return Verdict("a" if a > b else "b", "audience")
