"""A duel's figures in words, for terminals. Whoever prints these must still make names and details safe."""

from glyphlive.duel.records import Corner, Duel, Measures
from glyphlive.wording import dollars

_RUNGS = {
    "works": "only it worked",
    "audience": "by the audience's vote",
    "measures": "by the automatic measures",
}


def answer_facts(corner: Corner) -> dict[str, str]:
    if corner.source != "model":
        return {}
    cost = "n/a" if corner.cost_usd is None else dollars(corner.cost_usd)
    return {
        "first token": _seconds(corner.first_token_s),
        "answer": _seconds(corner.answer_s),
        "tokens": _count(corner.completion_tokens),
        "reasoning": _count(corner.reasoning_tokens),
        "cost": f"{cost} (estimate)" if corner.cost_estimated else cost,
    }


def run_facts(corner: Corner) -> dict[str, str]:
    if corner.bytes is None:
        return {"renderer": corner.renderer} if corner.renderer else {}
    output = f"{corner.bytes:,} bytes" + (", throttled" if corner.throttled else "")
    return {"output": output, "ran": _seconds(corner.duration_s), "exit code": str(corner.exit_code)}


def measure_facts(measures: Measures | None) -> dict[str, str]:
    if measures is None:
        return {}
    shown = {
        "interest": (measures.interest, "{:.0%}"),
        "fps": (measures.fps, "{:.0f}"),
        "jitter": (measures.jitter_ms, "{:.1f} ms"),
        "flicker": (measures.flicker, "{:.0%}"),
        "coverage": (measures.coverage, "{:.0%}"),
        "colours": (measures.colours, "{:,}"),
        "motion": (measures.motion, "{:.0%}"),
        "off 5 s by": (measures.duration_error_s, "{:.2f} s"),
        "malformed": (measures.malformed, "{:,}"),
        "scrolls": (measures.scrolls, "{:,}"),
        "restored": (measures.restored, "yes" if measures.restored else "no"),
    }
    return {label: form.format(value) for label, (value, form) in shown.items() if value is not None}


def marks(corner: Corner) -> list[str]:
    found = {"repaired": corner.repaired_from is not None, "possible cache": corner.possible_cache}
    return [mark for mark, applies in found.items() if applies]


def verdict_line(duel: Duel) -> str | None:
    verdict = duel.verdict
    if verdict is None:
        return None
    if verdict.winner == "none":
        return f"No verdict: {'nobody voted' if duel.blind else 'only a blind duel takes votes'}"
    if verdict.rung is None:
        return "Void: a failure that was not the model's own"
    outcome = "A tie" if verdict.winner == "tie" else f"{verdict.winner.upper()} wins"
    return f"{outcome}: {_RUNGS[verdict.rung]}"


def _seconds(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f} s"


def _count(value: int | None) -> str:
    return f"{value:,}" if value else "n/a"
