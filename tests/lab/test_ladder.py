import pytest

from glyphlive.errors import BadInput
from glyphlive.lab.agreement import agreement
from glyphlive.lab.checking import run_check
from glyphlive.lab.checks import parse_check
from glyphlive.lab.numbers import final_number
from tests.support.lab import task
from tests.support.provider import Fail, fenced

SCHEMA = {"type": "json", "schema": {"type": "object", "properties": {"age": {"type": "integer"}}}}


@pytest.mark.parametrize(
    ("check", "passing", "failing"),
    [
        ("number:1,250.5", "So the total is **$1,250.50**.", "1250.5 less 3 gives 1247.5"),
        ({"type": "number", "expect": 3.14, "tolerance": 0.01}, "About 3.15", "About 3.2"),
        ("json:name,age", '```json\n{"name": "A", "age": 3}\n```', '{"name": "A"}'),
        ("json", "[1]", "Here it is: [1]"),
        (SCHEMA, '{"age": 3}', '{"age": "3"}'),
        ("max_words:3", "One - two three", "One two three four"),
        ("keywords:Canberra,ACT", "canberra, in the act", "Canberra, in fact"),
        (r"regex:^\d{4}$", "2027\n", "In 2027"),
        (
            "tests:assert.equal(add(2, 3), 5)",
            fenced("const add = (a, b) => a + b"),
            fenced("const add = () => 4"),
        ),
        (
            "tests:assert.equal(one(), 1)",
            fenced("export function one() { return 1 }"),
            fenced("process.exit(0)"),
        ),
    ],
)
async def test_checks(bench, check, passing, failing):
    async with bench.session() as session:
        results = [await run_check(session, parse_check(check), reply, "") for reply in (passing, failing)]
    assert [it.passed for it in results] == [True, False], results


@pytest.mark.parametrize(
    "check", ["number:many", "regex:(", "length:3", "keywords:", '{"type": "json", "schema": 3}']
)
def test_a_faulty_check_is_refused(check):
    with pytest.raises(BadInput):
        parse_check(check)


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        ("9 - 4 = 5", 5),
        ("It fell to -3.", -3),
        ("The answer is 12.\nCheck: 12 / 4 = 3", 12),
        ("No idea", None),
    ],
)
def test_the_final_number(answer, number):
    assert final_number(answer) == number


@pytest.mark.parametrize(
    ("prompt", "one", "other", "agree"),
    [
        ("How many eggs are left?", "16 - 7 = 9 eggs", "There are **9** left.", True),
        ("How many eggs are left?", "She has 9 eggs left.", "She has 8 eggs left.", False),
        ("Is it safe?", "Yes, it is safe.", "yes it's safe", True),
        ("Is it safe?", "It is safe to do that.", "It is not safe to do that.", False),
        ("Plan my week", "Rest for 2 days", "Work for 2 days", False),
    ],
)
def test_agreement(prompt, one, other, agree):
    assert bool(agreement(task(prompt, kind="general"), one, other)) == agree


async def held(bench, cheap, dear, *, judge=None, **fields):
    bench.recipes("cheap", "dear", judge={"active": False})
    bench.settings(judge="judge")
    bench.cloud.script("cheap", cheap)
    bench.cloud.script("dear", dear)
    bench.cloud.script("judge", judge or "VERDICT: TIE")
    bench.tasks("Which river runs through Lisbon?", **fields)
    await bench.run()
    [duel] = bench.lab.duels().values()
    winner = duel.side(duel.outcome).recipe if duel.outcome in ("a", "b") else duel.outcome
    return winner, duel.decided_by, sum(chat["model"] == "judge" for chat in bench.cloud.chats)


def fair_judge(body):
    first = body["messages"][-1]["content"].partition("<answer_1>")[2].partition("</answer_1>")[0]
    return f"I compared them.\nVERDICT: {1 if 'Tagus' in first else 2}"


async def test_a_check_decides_before_a_judge_is_paid(bench):
    check = {"type": "keywords", "all": ["Tagus"]}
    assert await held(bench, "The Tagus", "The Douro", check=check, expected="Tagus") == ("cheap", "check", 0)


async def test_two_answers_within_a_word_limit_are_not_thereby_tied(bench):
    assert await held(bench, "The Tagus", "The Douro", check={"type": "max_words", "n": 9}) == (
        "pending",
        "none",
        0,
    )


async def test_answers_that_agree_tie(bench):
    assert await held(bench, "The Tagus.", "the **Tagus**", expected="Tagus") == ("tie", "agree", 0)


async def test_a_judge_is_asked_in_both_orders_and_marked_as_a_model(bench):
    assert await held(bench, "Douro", "Tagus", judge=fair_judge, expected="Tejo") == ("dear", "judge", 2)
    assert bench.lines("duels.jsonl")[0]["model_labelled"] is True
    assert "model-labelled" in (bench.arena / "policy.md").read_text()


@pytest.mark.parametrize("reply", ["VERDICT: 1", "Both have merits."])
async def test_a_judge_that_flips_or_rambles_passes_the_duel_up(bench, reply):
    assert await held(bench, "Douro", "Tagus", judge=reply, expected="Tejo") == ("pending", "none", 2)


async def test_no_judge_is_asked_without_a_known_answer(bench):
    assert await held(bench, "Douro", "Tagus", judge=fair_judge) == ("pending", "none", 0)


async def test_a_failed_call_is_an_error_and_not_a_loss(bench):
    assert await held(bench, Fail(400), "Tagus", expected="Tagus") == ("error", "none", 0)
