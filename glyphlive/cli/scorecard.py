"""A finished duel as a table."""

from collections.abc import Callable

from rich.table import Table
from rich.text import Text

from glyphlive.cli.output import plain
from glyphlive.duel import captions
from glyphlive.duel.records import Corner, Duel
from glyphlive.duel.verdict import score


def scorecard(duel: Duel) -> Table:
    corners = duel.corners
    table = Table(
        caption=f"{captions.verdict_line(duel) or duel.phase}\nStored as duel {duel.id}", caption_style=""
    )
    table.add_column(style="dim")
    for letter, corner, colour in zip("AB", corners, ("cyan", "magenta"), strict=True):
        table.add_column(
            Text(f"{letter}  {plain(corner.name)}"), header_style=f"bold {colour}", overflow="fold"
        )

    def add(facts_of: Callable[[Corner], dict[str, str]], heading: str | None = None) -> None:
        facts = [facts_of(corner) for corner in corners]
        if heading and any(facts):
            table.add_row(Text(heading, style="italic"))
        for label in facts[0] | facts[1]:
            table.add_row(label, *(Text(plain(known.get(label, ""))) for known in facts))
        table.add_section()

    add(_outcome)
    add(captions.answer_facts)
    add(captions.run_facts)
    add(_measures, "automatic")
    return table


def _measures(corner: Corner) -> dict[str, str]:
    if corner.measures is None:
        return {}
    return {
        "works": "yes" if corner.measures.works else "no",
        **captions.measure_facts(corner.measures),
        **({"score": f"{score(corner.measures):.2f}"} if corner.measures.works else {}),
    }


def _outcome(corner: Corner) -> dict[str, str]:
    outcome = {
        "status": ", ".join([corner.status or "", *captions.marks(corner)]),
        "detail": corner.detail,
        "log": corner.log if corner.status == "COMPILE_ERROR" else None,
    }
    return {label: text for label, text in outcome.items() if text}
