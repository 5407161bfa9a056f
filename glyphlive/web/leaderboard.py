"""The leaderboard, as JSON and as a spreadsheet. An edge serves these routes too."""

from collections.abc import Callable

import msgspec
from aiohttp import web
from msgspec import Struct

from glyphlive.audience import Audience
from glyphlive.duel.records import Kind
from glyphlive.ranking.export import leaderboard_csv
from glyphlive.ranking.records import Leaderboard
from glyphlive.web.bodies import read_query

Encode = Callable[[Leaderboard], bytes]


class LeaderboardQuery(Struct, frozen=True):
    kind: Kind = "terminal"
    audience_only: bool = False


def routes(audience: Audience) -> list[web.RouteDef]:
    """Each edition is encoded once, however many ask for it."""
    editions: dict[tuple[LeaderboardQuery, Encode], tuple[Leaderboard, bytes]] = {}

    async def encoded(query: LeaderboardQuery, encode: Encode) -> bytes:
        board = await audience.leaderboard(query.kind, query.audience_only)
        if (query, encode) not in editions or editions[query, encode][0] is not board:
            editions[query, encode] = board, encode(board)
        return editions[query, encode][1]

    async def as_json(request: web.Request) -> web.Response:
        body = await encoded(read_query(request, LeaderboardQuery), msgspec.json.encode)
        return web.Response(body=body, content_type="application/json")

    async def as_csv(request: web.Request) -> web.Response:
        query = read_query(request, LeaderboardQuery)
        filename = f"glyph-leaderboard-{query.kind}{'-audience' * query.audience_only}.csv"
        return web.Response(
            body=await encoded(query, leaderboard_csv),
            content_type="text/csv",
            charset="utf-8",
            headers={"Content-Disposition": f'attachment; filename="{filename}"'},
        )

    return [web.get("/api/leaderboard", as_json), web.get("/api/leaderboard.csv", as_csv)]
