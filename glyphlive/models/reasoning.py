"""Takes reasoning out of a model's `content` as it streams, however its tags are split.

Some models send only a closing tag, so text that looks like an answer may yet prove to be reasoning.
It is held back until something shows that it is the answer, or the reply ends.
"""

import re
from functools import lru_cache

HIDDEN_KEY = "[key]"
SHORTEST_SECRET = 12  # a shorter key is a placeholder such as "ollama", which answers may fairly hold

_HARMONY_FINAL = re.compile(r"final ?(<\|constrain\|>\w{1,16})?<\|message\|>")
_PAIRS = {f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning")}
_PAIRS["<|channel>"] = "<channel|>"  # Gemma's thought channel
_CLOSER_OF = {opener: re.compile(re.escape(closer), re.I | re.A) for opener, closer in _PAIRS.items()}
# In harmony, whatever follows any control token is hidden until the final channel opens.
_CLOSER_OF |= {f"<|{name}|>": _HARMONY_FINAL for name in ("channel", "start", "end", "return", "call")}
TAGS = (*_CLOSER_OF, *_PAIRS.values())

_LONGEST_CLOSER = 48
_QUOTE_REACH = 160
_STRING = re.compile(r"""(?<![\w`])(["']|`(?!`))(?:\\.|(?!\1).)*+(\1)?""")


class ReasoningFilter:
    def __init__(self, *, known_answer: bool = False, key: str | None = None) -> None:
        """`known_answer` says that this model sends no untagged reasoning. `key` is blanked if echoed."""
        self.known_answer = known_answer
        self.reasoned = False
        self.length = 0  # of the text kept so far
        secret = (key,) if key and len(key) >= SHORTEST_SECRET else ()
        self._tags, self._tag_starts = _matchers(TAGS + secret)
        self._longest_tag = max(map(len, TAGS + secret))
        self._closer: re.Pattern[str] | None = None  # set while inside a block
        self._window = ""  # unread text, after enough read text to tell whether a tag is in quotes
        self._read = 0
        self._kept: list[str] = []
        self._shown_parts = 0
        self._shown_length = 0

    @property
    def inside_block(self) -> bool:
        return self._closer is not None

    def note_separate_reasoning(self) -> None:
        """Reasoning came in a field of its own, so `content` from here on is the answer."""
        self.reasoned = True
        self.known_answer = self.known_answer or not self.length

    def feed(self, text: str) -> None:
        start = max(0, self._read - _QUOTE_REACH)
        self._window = self._window[start:] + text
        self._read -= start
        self._scan(ended=False)

    def close(self) -> str:
        """Ends the reply and gives all its text. Unless `known_answer`, a cut-off one may be reasoning."""
        self._scan(ended=True)
        text = "".join(self._kept)
        if not self.known_answer and text.startswith("analysis") and "assistantfinal" in text:
            self.known_answer = self.reasoned = True  # harmony, from a server that drops control tokens
            return text.rpartition("assistantfinal")[2].lstrip()
        return text

    def take_live(self) -> tuple[int, str]:
        """The answer's new text and its offset, which goes back only if a late closing tag voids text."""
        offset = self._shown_length
        if not self.known_answer:
            return offset, ""
        text = "".join(self._kept[self._shown_parts :])
        self._shown_parts, self._shown_length = len(self._kept), self.length
        return offset, text

    def _scan(self, *, ended: bool) -> None:
        window = self._window
        while tag := (self._closer or self._tags).search(window, self._read):
            self._advance(tag.start())
            if not self._closer and tag[0].lower() not in TAGS:
                self._keep(HIDDEN_KEY)
                self._read = tag.end()
                continue
            quoted = _is_quoted(tag, ended=ended)
            if quoted is None:
                return
            if quoted:
                self._advance(tag.end())
            else:
                self._read = tag.end()
                self._obey(tag[0].lower())
        self._advance(len(window) if ended else self._possible_tag_start())

    def _possible_tag_start(self) -> int:
        end = len(self._window)
        if self._closer:
            return max(self._read, end - _LONGEST_CLOSER)
        starts = range(max(self._read, end - self._longest_tag), end)
        return next((start for start in starts if self._window[start:].lower() in self._tag_starts), end)

    def _advance(self, end: int) -> None:
        if not self._closer:
            self._keep(self._window[self._read : end])
        self._read = end

    def _keep(self, text: str) -> None:
        if text := text if self.length else text.lstrip():
            self._kept.append(text)
            self.length += len(text)

    def _obey(self, tag: str) -> None:
        if not self._closer and tag in _CLOSER_OF:
            self._closer = _CLOSER_OF[tag]
            self.reasoned = self.reasoned or not self.length
            return
        if self._closer is None or self._closer is _HARMONY_FINAL:  # all that came before was reasoning
            self._kept, self.length, self._shown_parts, self._shown_length = [], 0, 0, 0
        self._closer = None
        self.reasoned = True
        # Text ahead of a block could still be reasoning that only mentions one.
        self.known_answer = self.known_answer or not self.length


@lru_cache(maxsize=32)
def _matchers(tags: tuple[str, ...]) -> tuple[re.Pattern[str], frozenset[str]]:
    starts = frozenset(tag[:end].lower() for tag in tags for end in range(1, len(tag)))
    return re.compile("|".join(map(re.escape, tags)), re.I | re.A), starts


def _is_quoted(tag: re.Match[str], *, ended: bool) -> bool | None:
    """Whether a tag is only being mentioned, in a string or a code span. None until that can be told."""
    before = tag.string[max(0, tag.start() - _QUOTE_REACH) : tag.start()].rpartition("\n")[2]
    strings = _STRING.findall(before)
    if not strings or strings[-1][1]:
        return False
    after = tag.string[tag.end() : tag.end() + _QUOTE_REACH]
    line, newline, _ = after.partition("\n")
    _, quote, following = line.partition(strings[-1][0])
    if not (following or newline or ended or len(after) == _QUOTE_REACH):
        return None
    return bool(quote) and not re.match(r"[\w`]", following)
