"""The prompts here are made up, and their labels are model-labelled."""

import pytest

from glyphlive.lab.settings import Domain, Settings
from glyphlive.lab.sorting import Sorter
from glyphlive.models.rules import HomeOnly

SETTINGS = Settings(domains=[Domain("Work", names=["Acme Corp"]), Domain("Software"), Domain("Finances")])


def sort(prompt, rules=None):
    return Sorter(SETTINGS, rules or HomeOnly()).sort(prompt)


@pytest.mark.parametrize(
    ("prompt", "domain", "kind"),
    [
        ("Draft an email to Acme Corp about the launch plan", "work", "drafting"),
        ("Write a Python health check for my API", "software", "coding"),
        ("Debug a program that sorts a std::vector by cardinality", "software", "coding"),
        ("Should I use Postgres or SQLite for a small site?", "software", "decision"),
        ("Plan an itinerary for three days in Rome in April", "travel", "planning"),
        ("Write a script for a YouTube video on tides", "content", "video_script"),
        ("Explain photosynthesis", "learning", "research"),
        ("Name three kinds of cloud", "unknown", "general"),
    ],
)
def test_domain_and_kind(prompt, domain, kind):
    assert (sort(prompt).domain, sort(prompt).kind, sort(prompt).home_matter) == (domain, kind, None)


@pytest.mark.parametrize(
    ("prompt", "matter"),
    [
        ("Tell Acme Corp that I am off for a colonoscopy", "health"),
        ("Write a Python script to remind me of my lisinopril", "health"),
        ("Plan an itinerary, but my knee hurts", "health"),
        ("Write a poem on my credit card debt", "money"),
        ("Ask Acme Corp for my W-2", "tax"),
        ("x " * 100_000 + "and my mortgage", "real-estate"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_private_matter_outweighs_every_other_sign(prompt, matter):
    assert sort(prompt).domain == sort(prompt).home_matter == matter


@pytest.mark.parametrize(
    "prompt",
    [
        "Tell Acme Corp about the appointment",
        "Tell Acme Corp that $4,000 is missing",
        "Schreibe ein Python Skript für meine Blutdruckwerte",
        "Write the Python for 我的血压",
    ],
)
def test_a_doubt_leaves_the_domain_unknown(prompt):
    assert sort(prompt).domain == "unknown"


def test_the_users_rules_decide_what_is_private():
    rules = HomeOnly(domains=["Finances", "legal", "Side Project"])
    assert sort("Ask Acme Corp about my salary", rules).home_matter == "finances"
    assert sort("Write a poem for my lawyer", rules).home_matter == "legal"
    assert sort("Write Python for my side project", rules).home_matter == "side-project"
    assert sort("What is the usual dose of aspirin?", rules).domain == "health"
    assert sort("What is the usual dose of aspirin?", rules).home_matter is None


def test_weight_follows_what_is_asked():
    parts = "".join(f"\n- It must handle case {n} without a restart" for n in range(6))
    prompts = ["What is a queue?", "Design a job queue", f"Design a job queue and justify it:{parts}"]
    assert [sort(prompt).weight for prompt in prompts] == ["light", "middle", "heavy"]
