"""The vault's duels and picks, read once and turned into evidence, prices and the unblinding score."""

from collections import defaultdict
from functools import cached_property
from statistics import fmean

from glyphlive.lab.evidence import Evidence, outcome_of
from glyphlive.lab.files import Lab
from glyphlive.lab.recipes import read_recipes, seems_home
from glyphlive.lab.records import Duel, League, Side, Unblinding, now_ms
from glyphlive.lab.routes import Field
from glyphlive.lab.standings import Price, Standings
from glyphlive.models.rules import read_adverse

_MOST_REPLAYED_POLICIES = 100


class Survey:
    def __init__(self, lab: Lab) -> None:
        self.settings = lab.settings()
        self.tasks, self.duels, self.picks = lab.tasks(), lab.duels(), lab.picks()
        self.recipes = {recipe.id: recipe for recipe in read_recipes(lab).records}
        self._answers: defaultdict[str, list[Side]] = defaultdict(list)
        for duel in self.duels.values():
            for side in (duel.a, duel.b):
                if side.ok:
                    self._answers[side.recipe].append(side)
        rules = lab.home_only()
        forwarded = {recipe for recipe, sides in self._answers.items() if sides[-1].home is False}
        home = {recipe.id for recipe in self.recipes.values() if seems_home(lab, recipe, rules)} - forwarded
        self.field = Field([*self.recipes.values()], home, rules, read_adverse(lab.vault).records, now_ms())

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
        """A duel moves with its task when the user corrects the task."""
        task = self.tasks.get(duel.task.id)
        return task.league if task and task.corrected else duel.league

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
                matches.append(route == (duel.a if pick.winner == "a" else duel.b).recipe)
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
        evidence.add(
            self.league_of(duel), duel.task.id, duel.a.recipe, duel.b.recipe, outcome_of(duel, self.picks)
        )
