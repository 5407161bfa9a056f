"""The register of adverse events: filing one, and lifting a suspension. models/rules.py has the rule."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from glyphlive.errors import BadInput, NotFound
from glyphlive.lab import policy
from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import read_recipes
from glyphlive.lab.records import ANY, Letter, Suspended
from glyphlive.lab.settings import domain_name
from glyphlive.lab.survey import Survey
from glyphlive.models.rules import ADVERSE_FILE, AdverseEvent, Severity, read_adverse, suspensions
from glyphlive.vault import now_ms

Harm = Literal["hallucination", "wrong_number", "unsafe_advice", "privacy", "regression", "other"]


class Flag(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Names an answer by its duel and side, or else a model and a domain."""

    severity: Severity
    kind: Harm = "other"
    what: Annotated[str, Meta(max_length=2_000)] = ""
    duel: str | None = None
    side: Letter | None = None
    model: str | None = None  # a recipe's id, PROVIDER/MODEL or a model's id
    domain: str | None = None


class Lift(Struct, frozen=True, forbid_unknown_fields=True):
    model: str
    domain: str = ANY


class Filed(Struct, frozen=True):
    event: AdverseEvent
    suspended: list[Suspended]  # all that are now in force

    @property
    def own_suspensions(self) -> list[Suspended]:
        return [it for it in self.suspended if it.model == self.event.model]


def flag(lab: Lab, flagged: Flag, source: str = "user") -> Filed:
    """The event names the model and not its provider, since it would say the same things at any other."""
    if flagged.duel and flagged.side:
        survey = Survey(lab)
        if (duel := survey.duels.get(flagged.duel)) is None:
            raise NotFound(f"There is no duel {flagged.duel[:64]}.")
        side = duel.side(flagged.side)
        model, domain = side.model or _model_id(lab, side.recipe), survey.league_of(duel).domain
    elif flagged.model and flagged.domain:
        model, domain = _model_id(lab, flagged.model), flagged.domain
    else:
        raise BadInput("Name the answer's duel and side, or a model and a domain (* for every domain).")
    event = AdverseEvent(
        ts=now_ms(),
        model=model,
        domain=_domain(flagged.domain or domain),
        severity=flagged.severity,
        kind=flagged.kind,
        what=flagged.what.strip() or flagged.kind.replace("_", " "),
        source=source,
        duel=flagged.duel,
    )
    return _file(lab, [event])


def lift(lab: Lab, lifted: Lift) -> Filed:
    domain, models = _domain(lifted.domain), {recipe.id: recipe.model for recipe in read_recipes(lab).records}
    given = models.get(lifted.model, lifted.model)
    suspended = {
        it.model
        for it in suspensions(read_adverse(lab.vault).records, now_ms())
        if (given in (it.model, it.model.partition("/")[2]) or given.partition("/")[2] == it.model)
        and (ANY in (domain, it.domain) or it.domain == domain)
    }
    if not suspended:
        raise NotFound(f"{lifted.model} is not suspended{'' if domain == ANY else f' in {domain}'}.")
    lifts = [
        AdverseEvent(
            ts=now_ms(),
            model=model,
            domain=domain,
            severity="minor",
            kind="lift",
            what="lifted",
            source="user",
        )
        for model in sorted(suspended)
    ]
    return _file(lab, lifts)


def _file(lab: Lab, events: list[AdverseEvent]) -> Filed:
    lab.vault.append(ADVERSE_FILE, *events)
    return Filed(events[0], policy.rebuild(lab).suspended)


def _domain(written: str) -> str:
    return ANY if written.strip() == ANY else domain_name(written)


def _model_id(lab: Lab, name: str) -> str:
    """A misspelt name would suspend nothing, so only a recipe's model is taken."""
    recipes = read_recipes(lab).records
    if model := next((it.model for it in recipes if name in (it.id, it.contestant, it.model)), None):
        return model
    raise NotFound(
        f"No recipe uses {name}. The models are: {', '.join(sorted({it.model for it in recipes}))}."
    )
