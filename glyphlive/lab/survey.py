"""The vault's duels and picks, read once and turned into evidence, prices and the unblinding score."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from statistics import fmean

from glyphlive.lab.evidence import Evidence, Pair, outcome_of, pair_of
from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import read_recipes
from glyphlive.lab.records import ANY, Duel, League, Side, Task, Unblinding
from glyphlive.lab.routes import Field, read_field
from glyphlive.lab.standings import Price, Standings

_MOST_REPLAYED_POLICIES = 100


class Survey:
    def __init__(self, lab: Lab) -> None:
        self._lab, self.settings = lab, lab.settings()
        self.duels, self.picks = lab.duels(), lab.picks()
        self._tasks = lab.tasks(removed=True) if self.duels else {}
        self.recipes = {recipe.id: recipe for recipe in read_recipes(lab).records}

    @cached_property
    def field(self) -> Field:
        return read_field(self._lab, {it for it, sides in self._answers.items() if sides[-1].forwarded})

    @cached_property
    def _answers(self) -> dict[str, list[Side]]:
        answers = defaultdict(list)
        for duel in self.duels.values():
            for side in (duel.a, duel.b):
                if side.ok and self._is_current(side):
                    answers[side.recipe].append(side)
        return dict(answers)

    @cached_property
    def prices(self) -> dict[str, Price]:
        return {
            recipe: Price(fmean([side.cost_usd for side in sides]), fmean([side.ms for side in sides]))
            for recipe, sides in self._answers.items()
        }

    @cached_property
    def standings(self) -> Standings:
        evidence = Evidence()
        for duel in self.duels.values():
            self._count(evidence, duel)
        return Standings(evidence, self.prices)

    def league_of(self, duel: Duel) -> League:
        """A duel moves with its task when the task is corrected or sorted again."""
        task = self._tasks.get(duel.task.id)
        return self.placed(task.league if task else duel.league)

    def placed(self, league: League) -> League:
        domain = league.domain if league.domain == ANY else self.settings.placed(league.domain)
        return league if domain == league.domain else League(domain, league.kind, league.weight)

    def counts(self, duel: Duel) -> bool:
        """A recipe that is given another model does not inherit the old one's record."""
        return self._is_current(duel.a) and self._is_current(duel.b)

    def sizes(self, tasks: Iterable[Task]) -> Counter[League]:
        sizes: Counter[League] = Counter()
        for parts, size in Counter((it.domain, it.kind, it.weight) for it in tasks).items():
            sizes[self.placed(League(*parts))] += size
        return sizes

    def held(self) -> set[tuple[str, Pair]]:
        """The tasks and pairs of recipes that need no further duel."""
        return {
            (duel.task.id, pair_of(duel.a.recipe, duel.b.recipe))
            for duel in self.duels.values()
            if duel.outcome != "error" and self.counts(duel)
        }

    def pending(self) -> list[Duel]:
        return [duel for duel in self.duels.values() if outcome_of(duel, self.picks) == "pending"]

    def unblinding(self) -> Unblinding:
        """Counts the picks that named a winner in a duel that the routed recipe was part of."""
        replayed = self._replayed_routes()
        matches = []
        for pick in self.picks.values():
            duel = self.duels.get(pick.duel)
            route = replayed.get(pick.duel, pick.route)
            if duel and pick.winner != "tie" and route in (duel.a.recipe, duel.b.recipe):
                matches.append(route == duel.side(pick.winner).recipe)
        return Unblinding(len(matches), sum(matches), round(fmean(matches), 3) if matches else None)

    def _replayed_routes(self) -> dict[str, str]:
        """For picks that do not record the route then in force: the route that earlier duels gave."""
        unrecorded = {duel for duel, pick in self.picks.items() if pick.route is None}
        if not unrecorded:
            return {}
        stride = -(-len(unrecorded) // _MOST_REPLAYED_POLICIES)
        evidence, routes = Evidence(), dict[str, str]()
        everyone = [*self.recipes]
        local = [recipe for recipe in everyone if recipe in self.field.home]
        for duel in sorted(self.duels.values(), key=lambda duel: self.picks.get(duel.id, duel).ts):
            if duel.id in unrecorded:
                if len(routes) % stride == 0:
                    standings = Standings(evidence.snapshot(), self.prices)
                    chosen: dict[League, str] = {}
                league = self.league_of(duel)
                if league not in chosen:
                    candidates = local if self.field.stays_home(league.domain) else everyone
                    chosen[league] = standings.choose(league, candidates).recipe if candidates else ""
                routes[duel.id] = chosen[league]
            self._count(evidence, duel)
        return routes

    def _count(self, evidence: Evidence, duel: Duel) -> None:
        if self.counts(duel):
            outcome = outcome_of(duel, self.picks)
            evidence.add(self.league_of(duel), duel.task.id, duel.a.recipe, duel.b.recipe, outcome)

    def _is_current(self, side: Side) -> bool:
        recipe = self.recipes.get(side.recipe)
        return recipe is None or side.model in (None, recipe.model)
