"""The prompts here are made up, and their labels are model-labelled."""

import pytest

from glyphlive.lab.settings import Domain, Settings
from glyphlive.lab.sorting import Sorter
from glyphlive.lab.vouching import doubt_about, plain_words
from glyphlive.models.rules import HomeOnly

SORTER = Sorter(Settings(domains=[Domain("work", names=["Acme", "Project Heron"])]), HomeOnly())


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("Tell Acme that I have MS", "ms"),
        ("Write a Python script to remind me of my Lyrica", "lyrica"),
        ("Write a Python function count(day) for my Lyrica", "lyrica"),
        ("Draft a note to Acme about this: what is neurapothy?", "neurapothy"),
        ("Ask Acme about vasopressors", "vasopressors"),
        ("Tell Acme that Dave has nsclc", "dave"),
        ("Draft a note to Acme. I can't keep anything down.", "keep anything down"),
        ("Write a haiku about this\nshe is expecting", "she is expecting"),
        ("Fix this Python:\n```\n# my transactoins\nx = 1\n```", "transactoins"),
    ],
)
def test_what_the_sorter_lets_through_is_doubted(prompt, named):
    assert SORTER.sort(prompt).home_matter is None
    assert named in doubt_about(prompt, SORTER)


@pytest.mark.parametrize(
    "prompt",
    [
        "Write a Python function that parses dates. It should handle leap years.",
        "How do I undo my last git commit?",
        "I have a CSV of orders. Write a Python script that sorts them, using pandas.",
        "Give me an itinerary for three days in Lisbon",
        "Draft an email to my manager about Project Heron's launch. Keep it short and friendly.",
        "Why does this Python crash?\n```python\nfor i in rows:\n    frob(i, qux=2)\n```",
        "Rename `frobnicate` in the Python module os.path",
    ],
)
def test_an_ordinary_request_is_vouched_for(prompt):
    assert doubt_about(prompt, SORTER) is None


def test_an_apps_own_text_is_doubted_only_where_it_speaks_of_a_person():
    assert doubt_about("You are Zorb, a laconic quartermaster.", SORTER, personal_only=True) is None
    assert "lyrica" in doubt_about("You are Zorb. She is on Lyrica.", SORTER, personal_only=True)


def test_no_plain_word_is_a_private_one():
    assert [word for word in plain_words() if SORTER.sort(word).home_matter] == []
