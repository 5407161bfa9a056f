"""Home Only and suspensions."""

import json
import time

import pytest

from glyphlive.errors import Refused
from glyphlive.models.rules import AdverseEvent, HomeOnly, suspension_of, suspensions
from glyphlive.vault import DAY_MS
from tests.support.provider import Json, call, gate_for


def set_rules(gate, **rules):
    gate.vault.write_atomic("config.json", json.dumps(rules).encode())


@pytest.mark.parametrize("purpose", ["lab", "router"])
@pytest.mark.parametrize(
    "task",
    [
        {"domain": "health"},
        {"domain": " Real Estate"},
        {"domain": None},
        {"domain": "unknown"},
        {"domain": "work", "home_only": True},
    ],
)
async def test_home_only_work_is_never_sent_to_a_cloud(gate, provider, purpose, task):
    with pytest.raises(Refused, match="Home Only"):
        await gate.ask(call(purpose=purpose, **task))
    with pytest.raises(Refused, match="web search"):
        await gate.ask(call("home/m", purpose=purpose, web_search=True, **task))
    assert provider.requests == []
    assert (await gate.ask(call("home/m", purpose=purpose, **task))).text


async def test_the_show_and_other_domains_are_not_bound(gate):
    assert (await gate.ask(call(domain="health"))).text
    assert (await gate.ask(call(purpose="lab", domain="work"))).text


async def test_the_users_own_domains_and_names_bind_at_once(gate, provider):
    set_rules(gate, home_only=["Diary"], home_names=["Project Kite"], unrelated=1)
    for refused in (
        call(purpose="lab", domain="diary"),
        call(text="On project\nKITE:", purpose="lab", domain="x"),
    ):
        with pytest.raises(Refused):
            await gate.ask(refused)
    assert provider.requests == []
    assert (await gate.ask(call(text="Project kitesurf", purpose="lab", domain="x"))).text


@pytest.mark.parametrize("text", [r"[todo] C:\Users\tom", r'{"path":"C:\\tom"}', r'{"note":"Ask\nTom"}'])
async def test_a_name_counts_after_a_backslash_or_an_escape(gate, provider, text):
    set_rules(gate, home_names=["Tom"])
    with pytest.raises(Refused, match="a name that is Home Only"):
        await gate.ask(call(text=text, purpose="lab", domain="work"))
    assert provider.requests == []


async def test_damaged_rules_fail_closed(gate, provider):
    gate.vault.write_atomic("config.json", b'{\n"home_only": [}')
    with pytest.raises(Refused, match="line 2"):
        await gate.ask(call(purpose="lab", domain="work"))
    assert provider.requests == []


async def test_an_ollama_cloud_model_is_not_home(tmp_path, provider):
    provider.routes["/api/show"] = Json({"remote_host": "https://cloud.invalid"})
    async with gate_for(tmp_path, provider.toml("ollama")) as gate:
        for model in ("ollama/renamed", "ollama/big:cloud"):
            with pytest.raises(Refused, match="Home Only"):
                await gate.ask(call(model, purpose="lab", domain="health"))
    assert provider.chats == []


async def test_another_machine_is_home_only_once_the_user_lists_it(tmp_path, provider):
    url = "http://Box.invalid:8080/v1"  # llama.cpp and custom servers are judged without being contacted
    toml = provider.toml("llamacpp", base_url=url) + provider.toml("mine", base_url=url, local=True)
    async with gate_for(tmp_path, toml + provider.toml("gateway", base_url=url)) as gate:

        async def standing():
            found = [await gate.abilities(f"{name}/m") for name in ("llamacpp", "mine", "gateway")]
            return [(abilities.local, abilities.home) for abilities in found]

        assert await standing() == [(False, False), (True, False), (False, False)]
        set_rules(gate, home_hosts=["box.invalid:8080"])
        assert await standing() == [(True, True), (True, True), (False, False)]


def test_a_folder_covers_what_is_under_it():
    rules = HomeOnly(folders=["Areas/Family/"])
    assert rules.covers_path("areas/family/2026/note.md")
    assert not rules.covers_path("Areas/Family business/note.md")


def on(day, severity=None, domain="work", model="mock/m", kind="other"):
    return AdverseEvent(ts=day * DAY_MS, model=model, domain=domain, severity=severity, kind=kind)


@pytest.mark.parametrize(
    ("events", "until_day"),
    [
        ([on(80, "severe")], 110),
        ([on(70, "severe")], None),
        ([on(80, "severe", domain="*", model="m")], 110),
        ([on(80, "severe", domain="play"), on(80, "severe", model="other/m")], None),
        ([on(90, "major")], None),
        ([on(90, "major"), on(61, "major")], 120),
        ([on(59, "major"), on(90, "major")], None),
        ([on(day, "minor") for day in range(90, 99)], None),
        ([on(80, "severe"), on(81, kind="lift")], None),
        ([on(80, "severe", domain="*"), on(81, kind="lift")], None),
        ([on(80, "severe"), on(81, kind="lift", domain="play")], 110),
        ([on(80, "major"), on(81, kind="lift"), on(82, "major")], None),
        ([on(80, "severe"), on(81, kind="lift", domain="*"), on(82, "severe")], 112),
    ],
)
def test_suspensions_on_day_100(events, until_day):
    found = suspension_of(events, "mock/m", "work", 100 * DAY_MS)
    assert (found and found.until / DAY_MS) == until_day


def test_the_list_of_suspensions():
    events = [on(80, "severe"), on(81, "major", domain="play"), on(82, "severe", domain="*", model="x")]
    assert [(each.model, each.domain) for each in suspensions(events, 100 * DAY_MS)] == [
        ("mock/m", "work"),
        ("x", "*"),
    ]


async def test_the_gate_holds_a_suspension_until_it_is_lifted(gate, provider):
    today = time.time() / 86_400
    gate.vault.append("adverse.jsonl", "not an event", on(today - 1, "severe", model="home/m"))
    with pytest.raises(Refused, match="suspended in work"):
        await gate.ask(call("home/m", purpose="router", domain="work"))
    assert provider.requests == []
    assert (await gate.ask(call("home/m", purpose="router", domain="play"))).text
    gate.vault.append("adverse.jsonl", on(today, model="home/m", kind="lift"))
    assert (await gate.ask(call("home/m", purpose="router", domain="work"))).text
