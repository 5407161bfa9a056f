"""A leaderboard as a spreadsheet."""

from msgspec.structs import astuple

from glyphlive.ranking.records import Leaderboard, Standing, Tally
from glyphlive.spreadsheet import write_csv


def leaderboard_csv(board: Leaderboard) -> bytes:
    tally_columns = Tally.__struct_fields__[1:]
    tallies = {tally.name: astuple(tally)[1:] for tally in board.tallies}
    rows = (
        [rank, *astuple(standing), *tallies.get(standing.name, [None] * len(tally_columns))]
        for rank, standing in enumerate(board.standings, 1)
    )
    return write_csv([["rank", *Standing.__struct_fields__, *tally_columns], *rows])
