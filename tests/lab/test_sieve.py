"""The prompts here are made up, and their labels are model-labelled."""

import pytest

from glyphlive.lab.importers.report import Skip
from glyphlive.lab.importers.sieve import why_not_alone
from glyphlive.lab.secrets import secret_in

RANDOM = "q7Zk2Lm9" * 5


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a function that reverses a linked list",
        "What is 17 times 23?",
        "Is it safe to freeze cooked rice?",
        "How long does it take to boil an egg?",
        "Translate this into French: the train leaves at noon",
        "Fix this code:\n```js\nconst a = ;\n```",
        "Explain attachment theory to a teenager",
        "How do I handle uploaded files in Django?",
        "请解释一下什么是量子纠缠",
    ],
)
def test_a_whole_request_stands_alone_anywhere(prompt):
    assert why_not_alone(prompt, opening=True) is why_not_alone(prompt, opening=False) is None


@pytest.mark.parametrize(
    ("prompt", "why"),
    [
        ("yes, continue", Skip.NO_REQUEST),
        ("ok great, thanks so much!", Skip.NO_REQUEST),
        ("Make it a bit shorter", Skip.FOLLOW_UP),
        ("Summarise the attached contract for me", Skip.ATTACHMENT),
        ("What is wrong in this screenshot?", Skip.ATTACHMENT),
        ("Can you proofread this essay?", Skip.ATTACHMENT),
        ("[Image #1] why is the button off centre", Skip.ATTACHMENT),
        ("fix the failing test in src/parser.py", Skip.ATTACHMENT),
    ],
)
def test_some_prompts_stand_alone_nowhere(prompt, why):
    assert why_not_alone(prompt, opening=True) == why_not_alone(prompt, opening=False) == why


@pytest.mark.parametrize(
    "prompt",
    ["Can you translate it into French?", "And for a party of twelve?", "Expand on the second point"],
)
def test_a_later_turn_may_lean_on_the_earlier(prompt):
    assert why_not_alone(prompt, opening=False) == Skip.FOLLOW_UP


@pytest.mark.parametrize(
    "text",
    [
        *(f"use {prefix}{RANDOM} here" for prefix in ("sk-proj-", "ghp_", "xoxb-", "AIza", "Bearer ")),
        "AKIA" + "ABCD2345EFGH6789",
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----",
        f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
        "postgres://app:tulip@db/shop",
        "my password is hunter2, is that strong?",
        "DB_PASSWORD=tulipfield",
        "password: tulipfield",
        f'{{"api_key": "{RANDOM}"}}',
        "my PIN is 4821",
        "card 4111 1111 1111 1111",
        "pay GB82 WEST 1234 5698 7654 32",
        "SSN 000-12-3456",
    ],
)
def test_secrets_are_seen(text):
    assert secret_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "How do I reset a password? My password is too weak.",
        "def login(password: str, token: Optional[str]): ...",
        'api_key = os.environ["OPENAI_API_KEY"]',
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "postgres://app:${PASSWORD}@db/shop",
        "see task-management-for-absolute-beginners and risk-adjusted-returns-2024-Q3-summary",
        "order 4111 1111 1111 1112 at 1750000000000",
    ],
)
def test_talk_of_secrets_is_none(text):
    assert secret_in(text) is None
