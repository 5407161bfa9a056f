"""The rules of both formats: from a tournament's results, its bracket and the duels that are due."""

from itertools import count, islice
from typing import NamedTuple

from glyphlive.ranking.plans import Tournament
from glyphlive.ranking.records import Bracket, Entrant, Match

TIE_BREAKS = 2


class Fixture(NamedTuple):
    round: int
    match: int
    game: int
    first: str
    second: str
    prompt: str

    @property
    def slot(self) -> str:
        return f"{self.round}.{self.match}.{self.game}"


class Draw:
    """`due` holds only the duels that are needed whatever the others bring, so any may be composed early."""

    def __init__(self, tournament: Tournament) -> None:
        self.due: list[Fixture] = []
        self.rounds: list[list[Match]] = []
        self.fewest_left = self.most_left = 0
        self._tournament = tournament
        self._entrants = {
            name: Entrant(name=name, seed=seed, withdrawn=name in tournament.withdrawn)
            for seed, name in enumerate(tournament.entrants, 1)
        }
        self._winners: dict[tuple[int, int], dict[int, str | None]] = {}
        for slot, winner in tournament.winners.items():
            round_, match, game = map(int, slot.split("."))
            self._winners.setdefault((round_, match), {})[game] = winner
        if tournament.plan.format == "knockout":
            self._draw_knockout()
        else:
            self._draw_round_robin()

    def bracket(self, playing: Fixture | None = None) -> Bracket:
        tournament, plan = self._tournament, self._tournament.plan
        if playing:
            self.rounds[playing.round][playing.match].playing = True
        table = sorted(self._entrants.values(), key=lambda entrant: (entrant.withdrawn, -entrant.points))
        return Bracket(
            id=tournament.id,
            format=plan.format,
            state=tournament.state,
            rounds=self.rounds,
            champion=None if self.due else self._champion(table),
            kind=plan.kind,
            best_of=plan.best_of,
            entrants=table,
            played=len(tournament.winners),
            to_play=self.fewest_left,
        )

    def _champion(self, table: list[Entrant]) -> str | None:
        if self._tournament.plan.format == "knockout":
            return self.rounds[-1][0].winner
        level = table[0].points == table[1].points and not table[1].withdrawn
        return None if level else table[0].name

    def _draw_knockout(self) -> None:
        names = list(self._entrants)
        field = [names[seed] if seed < len(names) else None for seed in _seed_order(len(names))]
        while len(field) > 1:
            pairs = enumerate(zip(field[::2], field[1::2], strict=True))
            self.rounds.append([self._knockout_match(index, *pair) for index, pair in pairs])
            field = [match.winner for match in self.rounds[-1]]

    def _knockout_match(self, index: int, one: str | None, other: str | None) -> Match:
        round_, best_of, prompts = len(self.rounds), self._tournament.plan.best_of, self._tournament.prompts
        if one is None or other is None:
            if round_ == 0:
                return Match(first=one, second=None, over=True, winner=one, by="bye")
            self.fewest_left += best_of // 2 + 1
            self.most_left += best_of + TIE_BREAKS
            return Match(first=one, second=other)
        first, second = sorted((one, other), key=lambda name: self._entrants[name].seed)
        match, played = self._score(index, first, second)
        lead, left = abs(match.first_wins - match.second_wins), max(best_of - len(played), 0)
        if lead > left:
            match.winner = first if match.first_wins > match.second_wins else second
        elif len(played) >= best_of + TIE_BREAKS:
            match.winner, match.by = first, "seed"
        elif not self._walk_over(match, first, second):
            needed = (left - lead) // 2 + 1
            for game in islice((game for game in count() if game not in played), needed):
                prompt = prompts[(round_ * best_of + game) % len(prompts)]
                self.due.append(Fixture(round_, index, game, first, second, prompt))
            self.fewest_left += needed
            self.most_left += best_of + TIE_BREAKS - len(played)
        match.over = match.winner is not None
        return match

    def _draw_round_robin(self) -> None:
        names = list(self._entrants)
        for pairs in _circle(len(names)):
            self.rounds.append([self._league_match(i, names[a], names[b]) for i, (a, b) in enumerate(pairs)])
        self.due.sort(key=lambda fixture: fixture.game)  # so that stopping early leaves an even table
        self.fewest_left = self.most_left = len(self.due)

    def _league_match(self, index: int, first: str, second: str) -> Match:
        match, played = self._score(index, first, second)
        unplayed = [entry for entry in enumerate(self._tournament.prompts) if entry[0] not in played]
        if not unplayed:
            match.over = True
            if match.first_wins != match.second_wins:
                match.winner = first if match.first_wins > match.second_wins else second
        elif not self._walk_over(match, first, second):
            self.due += [Fixture(len(self.rounds), index, game, first, second, p) for game, p in unplayed]
        return match

    def _score(self, index: int, first: str, second: str) -> tuple[Match, set[int]]:
        """Also adds the match's duels to both entrants' records."""
        games = self._winners.get((len(self.rounds), index), {})
        wins, losses, ties = (list(games.values()).count(winner) for winner in (first, second, None))
        for name, won, lost in ((first, wins, losses), (second, losses, wins)):
            entrant = self._entrants[name]
            entrant.wins += won
            entrant.losses += lost
            entrant.ties += ties
        return Match(first=first, second=second, first_wins=wins, second_wins=losses, ties=ties), set(games)

    def _walk_over(self, match: Match, first: str, second: str) -> bool:
        withdrawn = self._tournament.withdrawn
        gone = [name for name in withdrawn if name in (first, second)]
        if gone:  # the first to have left loses, so a later withdrawal never redraws a round
            match.over, match.winner, match.by = True, second if gone[0] == first else first, "walkover"
        return bool(gone)


def _seed_order(entrants: int) -> list[int]:
    """Seeds from 0, down the first round: the best two can meet only in the final, and the best get byes."""
    order = [0]
    while len(order) < entrants:
        order = [seed for upper in order for seed in (upper, 2 * len(order) - 1 - upper)]
    return order


def _circle(entrants: int) -> list[list[tuple[int, int]]]:
    """Rounds in which nobody plays twice. With an odd number, one sits each round out."""
    seats = list(range(entrants + entrants % 2))
    rounds = []
    for _ in seats[1:]:
        facing = [(seats[i], seats[-1 - i]) for i in range(len(seats) // 2)]
        rounds.append([(min(pair), max(pair)) for pair in facing if max(pair) < entrants])
        seats.insert(1, seats.pop())
    return rounds
