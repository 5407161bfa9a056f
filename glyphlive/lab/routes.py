"""From standings to routes, each with a sentence on why."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import read_recipes, seems_home
from glyphlive.lab.records import ANY, UNKNOWN, League, Recipe, Route, Verdict
from glyphlive.lab.rule import EVEN_BOUND, chance_lead_below
from glyphlive.lab.settings import domain_name
from glyphlive.lab.standings import Choice, Standings
from glyphlive.models.rules import AdverseEvent, HomeOnly, read_adverse, suspension_of
from glyphlive.vault import now_ms
from glyphlive.wording import dollars

_NOBODY = Recipe(id="", cli="", model="")


@dataclass(frozen=True)
class Field:
    """The recipes, and what bars some of them from some domains."""

    recipes: Sequence[Recipe]
    home: Set[str]  # the ids of those that are local
    rules: HomeOnly
    events: Sequence[AdverseEvent]
    now_ms: int

    def stays_home(self, domain: str) -> bool:
        return domain != ANY and self.rules.covers_domain(domain)

    def suspended(self, domain: str) -> list[Recipe]:
        return [it for it in self.recipes if suspension_of(self.events, it.contestant, domain, self.now_ms)]

    def allowed(self, domain: str, *, home: bool = False) -> list[str]:
        home, suspended = home or self.stays_home(domain), self.suspended(domain)
        return [
            recipe.id
            for recipe in self.recipes
            if recipe.active and recipe not in suspended and (recipe.id in self.home or not home)
        ]


def read_field(lab: Lab, forwarded: Set[str] = frozenset()) -> Field:
    """`forwarded` names the recipes that look local but have been seen to use a cloud."""
    recipes, rules = read_recipes(lab).records, lab.home_only()
    home = {it.id for it in recipes if seems_home(lab, it, rules) and it.id not in forwarded}
    return Field(recipes, home, rules, read_adverse(lab.vault).records, now_ms())


def draw_routes(standings: Standings, field: Field, stamp: str) -> list[Route]:
    """The catch-all; every league that has duels; each pool with evidence enough; and a route for each
    domain that must not fall through to the pools, because some recipe is barred from it."""
    played = set(standings.evidence.leagues())
    listed = (*field.rules.domains, *(event.domain for event in field.events if event.domain != ANY))
    named = {UNKNOWN, *map(domain_name, listed)}
    allowed = {domain: field.allowed(domain) for domain in {ANY, *named, *(it.domain for it in played)}}
    fenced = {domain for domain in allowed if field.stays_home(domain) or allowed[domain] != allowed[ANY]}
    required = {League(), *map(League, fenced), *(it for it in played if ANY not in (it.domain, it.weight))}
    routes = []
    for league in sorted(played | required):
        choice = standings.choose(league, allowed[league.domain]) if allowed[league.domain] else None
        if league in required or (choice and choice.league == league):
            routes.append(_route(league, choice, standings, field, stamp))
    return routes


def _route(league: League, choice: Choice | None, standings: Standings, field: Field, stamp: str) -> Route:
    recipes = {recipe.id: recipe for recipe in field.recipes}
    recipe = recipes[choice.recipe] if choice else _NOBODY
    verdict: Verdict = choice.proof if choice and choice.proof and choice.league == league else "provisional"
    why = [_reason(league, choice, standings, recipes) if choice else _vacancy(league, field)]
    if field.stays_home(league.domain):
        verdict, why = "home_only", ["Home Only, so local models alone compete.", *why]
    if barred := sorted({it.model for it in field.suspended(league.domain) if it.active}):
        why.append(f"Suspended here: {', '.join(barred)}.")
    return Route(
        domain=league.domain,
        kind=league.kind,
        weight=league.weight,
        recipe=recipe.id,
        cli=recipe.cli,
        model=recipe.model,
        base_url=recipe.base_url,
        prompt=recipe.prompt,
        context=recipe.context,
        tools=recipe.tools,
        verdict=verdict,
        why=" ".join(why),
        confidence=round(_confidence(choice, standings), 3) if choice else 0,
        games=standings.evidence.games(league),
        runner_up=choice.rival if choice else None,
        updated_at=stamp,
    )


def _vacancy(league: League, field: Field) -> str:
    if not field.recipes:
        return "There are no recipes yet: run `glyphlive lab init`."
    return (
        f"No recipe may take these tasks: add {'a local one' if field.stays_home(league.domain) else 'one'}."
    )


def _reason(league: League, choice: Choice, standings: Standings, recipes: dict[str, Recipe]) -> str:
    name = recipes[choice.recipe].name
    if choice.rival is None:
        return f"No duel has compared {name} with another recipe that may take these tasks."
    rival = recipes[choice.rival].name
    mine, theirs = standings.price(choice.recipe), standings.price(choice.rival)
    if mine.usd == theirs.usd:
        saving = f"is quicker at the same price ({mine.ms / 1000:.1f} s against {theirs.ms / 1000:.1f} s)"
    else:
        saving = f"costs {dollars(mine.usd)} an answer against {dollars(theirs.usd)}"
    if choice.proof == "best":
        finding = f"{name} beat {rival} {choice.tally}."
    elif choice.proof:
        even = "at least even" if choice.tally.lead > 0 else "even"
        finding = f"{name} is {even} with {rival}, {choice.tally}, and {saving}."
    else:
        record = f"is {choice.tally} against {rival}" if choice.tally.games else f"has not met {rival} here"
        finding = f"{name} {record}{f' and {saving}' if mine < theirs else ''}; too few duels to be sure."
    if choice.league == league:
        return finding
    return f"Too few duels of its own, so it follows the pool of {choice.league}: {finding}"


def _confidence(choice: Choice, standings: Standings) -> float:
    """The chance that the recipe is the better one or, if it is the cheaper, not far behind."""
    if not (choice.rival and choice.tally.games):
        return 0
    cheaper = standings.price(choice.recipe) < standings.price(choice.rival)
    return chance_lead_below(choice.tally.flipped(), EVEN_BOUND if cheaper and choice.proof != "best" else 0)
