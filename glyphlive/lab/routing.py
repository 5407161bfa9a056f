"""Which recipes may answer a live request, in order, and why. It makes no model call."""

import re
from collections.abc import Iterator

from msgspec import Struct

from glyphlive.lab import policy
from glyphlive.lab.files import Lab
from glyphlive.lab.privacy import Privacy
from glyphlive.lab.records import UNKNOWN, League, Recipe, Route
from glyphlive.lab.routes import Field, read_field
from glyphlive.lab.sorting import Sorting
from glyphlive.lab.vouching import doubt_about
from glyphlive.models.calls import Message, readings_of, texts_in, without_escapes

MOST_TRIED = 3

_FOLLOW_UP_WORDS = (
    "a again and another bit briefer bullet but can continue could do example expand explain formal "
    "friendlier give go good great in it just less little longer make me more much no now of ok okay on one "
    "please point points rewrite say shorter simpler so thank thanks that the this too try version why yes "
    "you"
)
_FOLLOW_UP = re.compile(rf"(?:\W*+(?:{_FOLLOW_UP_WORDS.replace(' ', '|')})\b)*+\W*", re.I)
"""A turn that only asks for more of the same, and so cannot bring in a private subject."""


class Explanation(Struct, frozen=True, kw_only=True):
    league: League
    stays_home: str | None  # why, if it does
    recipes: list[Recipe]  # the choice, then its fallbacks
    route: Route | None
    why: str
    question: str  # what the user last asked


def explain(lab: Lab, prompt: str, domain: str | None = None) -> Explanation:
    return explain_conversation(lab, [{"role": "user", "content": prompt}], domain)


def explain_conversation(
    lab: Lab, messages: list[Message], stated_domain: str | None = None, extras: object = None
) -> Explanation:
    """All of a conversation is sent, so all of it must be fit to leave, along with `extras` such as tools."""
    privacy, field = Privacy(lab), read_field(lab)
    turns = [_text_of(message) for message in messages if message.get("role") == "user"] or [""]
    asked = [turns[0], *(turn for turn in turns[1:] if not _FOLLOW_UP.fullmatch(turn))]
    sortings = [privacy.sorter.sort(turn) for turn in asked]
    domains = [privacy.settings.placed(it.home_matter or stated_domain or it.domain) for it in sortings]
    domain = _strictest(domains, privacy)
    private = privacy.why_home(domain, readings_of([messages, extras]))
    doubt = None if private or stated_domain else next(_doubts(messages, privacy), None)
    stays_home = private or doubt
    league = _league(domain, sortings[-1])

    allowed = field.allowed(domain, home=stays_home is not None)
    in_force = policy.in_force(lab)
    route = in_force.route_for(league)
    if stays_home and not (route and route.recipe in allowed):
        route = in_force.route_for(_league(UNKNOWN, sortings[-1]))  # the best of the local recipes
    if route and route.recipe not in allowed:
        route = None
    preferred = [route.recipe, route.runner_up] if route else []
    recipes = {recipe.id: recipe for recipe in field.recipes}
    order = [recipes[it] for it in dict.fromkeys([*preferred, *allowed]) if it and it in allowed]
    return Explanation(
        league=league,
        stays_home=stays_home,
        recipes=order[:MOST_TRIED],
        route=route,
        why=route.why if route else _without_route(order, field, domain, stays_home, bool(doubt)),
        question=asked[-1],
    )


def _doubts(messages: list[Message], privacy: Privacy) -> Iterator[str]:
    """What the sorter cannot vouch for. A model's turns are passed over: they answer what was vouched for."""
    if any(map(_has_attachment, messages)):
        yield "it has an attachment, which cannot be sorted"
    if privacy.rules.covers_domain(privacy.settings.placed(UNKNOWN)):
        for message in messages:
            role, text = message.get("role"), _text_of(message)
            if role != "assistant" and not _FOLLOW_UP.fullmatch(text):
                yield from filter(None, [doubt_about(text, privacy.sorter, personal_only=role != "user")])


def _league(domain: str, sorting: Sorting) -> League:
    return League(domain, sorting.kind, sorting.weight)


def _strictest(domains: list[str], privacy: Privacy) -> str:
    home = [domain for domain in domains if privacy.rules.covers_domain(domain)]
    return ([domain for domain in home if domain != UNKNOWN] or home or domains)[-1]


def _without_route(
    order: list[Recipe], field: Field, domain: str, stays_home: str | None, doubted: bool
) -> str:
    if order:
        return "The policy's choice may not take this task, so it goes to the first recipe that may."
    if not field.recipes:
        return "There are no recipes yet: run `glyphlive lab init`."
    if not stays_home:
        return f"Every recipe is inactive, or suspended in {domain}. Add one, or lift a suspension."
    cure = "Add a local recipe"
    if domain == UNKNOWN:
        cure += ", name the domain (the model `auto/DOMAIN`), or set `unknown_as` in the lab's settings"
    elif doubted:
        cure += f" or, if nothing in it is private, ask for the model `auto/{domain}`"
    return f"It must stay home, since {stays_home}, and no local recipe may take it. {cure}."


def _text_of(message: Message) -> str:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    texts = texts_in([part.get("text") if isinstance(part, dict) else part for part in parts])
    return "\n".join(map(without_escapes, texts))


def _has_attachment(message: Message) -> bool:
    parts = content if isinstance(content := message.get("content"), list) else []
    return any(isinstance(part, dict) and part.get("type") not in ("text", "refusal") for part in parts)
