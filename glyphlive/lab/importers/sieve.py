"""Whether a prompt stands alone: whether a model that sees nothing else could answer it."""

import re

from glyphlive.lab.importers.report import Skip
from glyphlive.lab.vocabulary import words_of

_SMALL_TALK = set(
    words_of(
        "yes yeah yep yup no nope ok okay sure fine good great perfect nice cool awesome thanks thank thx "
        "you please pls hi hello hey there morning evening bye continue go on ahead keep going proceed do "
        "it that this the rest more again try retry next stop wait done sounds looks works worked lgtm so "
        "very much a lot s is was are how all right correct exactly test testing and now let with for to me "
        "help can i just what why where left off from one both them really see got need helpful"
    )
)
_CONTINUES = re.compile(
    r"(?:yes|yeah|yep|nope|no(?= (?:i|that|it|the|not|use|make|you|just|don)\b)|thanks|thank you"
    r"|perfect that|(?:please )?continue(?! (?:this|the following))|go on|go ahead|keep going|proceed"
    r"|try again|do the same|same (?:for|but|thing|again)|what about|what else|that s|that (?:is|was|did"
    r"|does|didn|doesn|works)|(?:it|this) (?:still|didn|doesn)|still|make (?:it|them|that))\b"
)
_CONNECTS = re.compile(
    r"(?:and|but|also|now|then|so|or|ok|okay|no|great|good|nice|cool|perfect|hmm|wait|actually|sorry|again"
    r"|instead|another|next|more|how about|what if|why not|option|number \d|(?:give"
    r"|show) me (?:\w+ )?(?:more|another))\b"
)
_LOOKS_BACK = re.compile(
    r"\b(?:you (?:just )?(?:said|wrote|gave|mentioned|suggested|made|listed|showed|provided|missed|forgot"
    r"|mean)|your (?:last|previous|earlier|first|second) \w+|as (?:before|we discussed)|(?:previous|last"
    r"|earlier) (?:answer|response|reply|message|version|draft|output|one))\b"
)
_POINTS_BACK = re.compile(
    r"\b(?:as well(?! as)|above|instead(?! of)|again|the same|the rest|shorter|longer|elaborate"
    r"|more details?|your (?:answer|code)"
    r"|the (?:first|second|third|last|other|latter|former) (?:one|option|point|paragraph|idea|part|step))\b"
)
_EARLY_PRONOUN = re.compile(
    r"(?:(?!an? |my |the )\w+ ){0,4}?"
    r"(?:it(?! (?:possible|safe|better|worth|true|normal|ok|take|cost)\b)"
    r"|that(?! (?:are|have|can|should|will)\b)|this(?! (?:week|month|year))"
    r"|these|those|them|they|he|she)\b"
)
_ATTACHED = re.compile(
    r"\b(?:(?:the|this|these|my|see|ve|have|i|just|file|is|are) (?:attached(?! to| garage)"
    r"|uploaded(?! (?:it )?to))|^attached|(?:the|this|see) attachments?(?! (?:theory|style))|(?:this|these"
    r"|that|(?:in|from|at|on|read|describe|summari[sz]e) the) (?:image|picture|photo|screenshot|pdf"
    r"|spreadsheet|recording|diagram)s?(?! of))\b"
)
_UNSEEN = re.compile(
    r"\b(?:this|these|the following|the above) (?:file|document|doc|code|text|article|paper|email|essay"
    r"|table|chart|data|error|function|script|report|contract|repo|repository|codebase)s?\b|\b(?:this|the"
    r"|our) (?:repo|codebase)\b"
)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text|Pasted Content) #?\d|(?<!\S)@[\w.-]+/[\w./-]*\.\w")
_ABOUT_A_FILE = re.compile(
    r"\b(?:fix|refactor|review|read|open|look at|update|edit|summari[sz]e) (?:\S+ ){0,6}?"
    r"`?[\w.-]+/[\w./-]*\.[a-z]{1,4}\b",
    re.I,
)
_MATERIAL = re.compile(r"""[:?.]\s*\n\s*\S|\n\s*\n\s*\S|:\s+\S+\s+\S|```|["“][^"”]{12,400}["”]|https?://""")
_REQUEST_CHARACTERS = 400
_BRIEF_WORDS = 20  # a longer prompt usually holds what its own "it" refers to
_WIDE = "\u2e80"  # from here on, scripts have few spaces, and about two characters to a word


def why_not_alone(text: str, *, opening: bool) -> Skip | None:
    """A conversation's opening has nothing before it, so only plain signs count against it."""
    start = text[:_REQUEST_CHARACTERS]
    words = words_of(start)
    length = len(words) if start.isascii() else len(words) + sum(it >= _WIDE for it in start) // 3
    if _PLACEHOLDER.search(text):
        return Skip.ATTACHMENT
    fewest_words = 2 if opening else 3 if text.endswith("?") else 4
    if len(text) < _REQUEST_CHARACTERS and (length < fewest_words or _SMALL_TALK.issuperset(words)):
        return Skip.NO_REQUEST
    request = " ".join(words)
    brings_material = len(text) > _REQUEST_CHARACTERS or _MATERIAL.search(start)
    if _ATTACHED.search(request) and "```" not in text:
        return Skip.ATTACHMENT
    if not brings_material and (_UNSEEN.search(request) or _ABOUT_A_FILE.search(start)):
        return Skip.ATTACHMENT
    if (not opening or length < 12) and (_CONTINUES.match(request) or _LOOKS_BACK.search(request)):
        return Skip.FOLLOW_UP
    if opening:
        return None
    is_brief = length < _BRIEF_WORDS and not brings_material
    dangles = is_brief and (_EARLY_PRONOUN.match(request) or _POINTS_BACK.search(request))
    return Skip.FOLLOW_UP if dangles or _CONNECTS.match(request) else None
