import json
import os
import tempfile
import tracemalloc
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from glyphlive.errors import BadInput, NotFound, TooLarge
from glyphlive.lab.files import Lab
from glyphlive.lab.importers import import_paths, intake, objects, sources
from glyphlive.lab.importers.report import Skip
from glyphlive.lab.tasks import Correction, Filter, correct_tasks
from glyphlive.limits import EXPORT_BYTES
from tests.support import exports
from tests.support.exports import chatgpt_chain, chatgpt_message, claude_code_turn, jsonl, zipped

HAIKU = "Write a haiku about autumn rain"
TRIP = "Plan a trip to Lisbon:\n\n- two days\n- no museums"
TIDES = "Why does the sea have two tides a day?"
CHATS = [[HAIKU, "yes, continue", "Now make it rhyme, please"], [TRIP, TIDES]]
EXAMPLES = int(os.environ.get("GLYPHLIVE_FUZZ_EXAMPLES", 60))
fuzzed = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)


class Importer:
    def __init__(self, folder):
        self.folder, self.lab = folder, Lab(folder / "vault", 10, {})

    def __call__(self, content, name="export", on_progress=None):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return import_paths(self.lab, [path], on_progress)

    @property
    def tasks(self):
        return list(self.lab.tasks().values())

    @property
    def prompts(self):
        return [task.prompt for task in self.tasks]


@pytest.fixture
def bring(tmp_path):
    return Importer(tmp_path)


@pytest.mark.parametrize("pack", [bytes, zstandard.compress, lambda data: zipped({"a/b.json": data})])
@pytest.mark.parametrize(("name", "write"), exports.WRITERS)
def test_each_format_is_known_by_its_content_and_imported_once(bring, name, write, pack):
    report = bring(pack(write(CHATS)))
    assert bring.prompts == [HAIKU, TRIP, TIDES]
    assert (report.added, report.formats, report.problems) == (3, {name: 1}, [])
    assert report.skipped == {Skip.NO_REQUEST: 1, Skip.FOLLOW_UP: 1}
    assert {(it.source, it.origin, it.ts) for it in bring.tasks} == {("ghost", name, exports.WHEN_S * 1000)}
    again = bring(pack(write(CHATS)))
    assert (again.added, again.skipped[Skip.KNOWN]) == (0, 3)


def test_a_removed_or_corrected_task_stays_so(bring):
    bring(exports.chatgpt(CHATS))
    correct_tasks(bring.lab, Filter(text="haiku"), Correction(remove=True))
    correct_tasks(bring.lab, Filter(text="tides"), Correction(domain="sailing"))
    assert bring(exports.claude(CHATS)).added == 0
    assert [task.domain for task in bring.tasks] == ["travel", "sailing"]


def test_two_imports_at_once_add_a_task_once(bring):
    def overtake(done, total):
        if not bring.prompts:
            bring(exports.claude(CHATS), "other")

    assert bring(exports.chatgpt(CHATS), on_progress=overtake).added == 0
    assert len((bring.lab.vault.arena / "tasks.jsonl").read_text().splitlines()) == 3


def test_chatgpt_keeps_only_what_was_typed_on_the_last_branch(bring):
    profile = {"content_type": "user_editable_context", "user_profile": "I keep bees in a small town"}
    picture = {"content_type": "image_asset_pointer"}
    chat = chatgpt_chain(
        [
            chatgpt_message("user", content=profile),
            chatgpt_message("user", "A hidden note", metadata={"is_visually_hidden_from_conversation": True}),
            chatgpt_message("user", HAIKU, create_time=None),
            chatgpt_message("user", picture, "Name the breed of the dog"),
            chatgpt_message("user", content={"content_type": "text"}),
            *[chatgpt_message("assistant", "…")] * 3000,
            chatgpt_message("user", {"content_type": "audio_transcription", "text": TIDES}),
        ]
    )
    chat["mapping"]["edited"] = {"parent": "2", "message": chatgpt_message("user", "Write an ode to rain")}
    looped = exports.chatgpt_chat([TRIP])
    looped["mapping"]["0"]["parent"] = "2"
    report = bring([{"title": "No mapping"}, chat, {"mapping": None, "current_node": None}, looped])
    assert bring.prompts == [HAIKU, TIDES, TRIP]
    assert report.skipped == {Skip.NOT_TYPED: 2, Skip.ATTACHMENT: 1, Skip.NO_REQUEST: 1}


def test_a_zip_of_zips_is_read_without_the_account_or_uploads(bring):
    private = jsonl([{"prompt": "This was only uploaded"}])
    part = {"conversations-000.json": exports.chatgpt([[HAIKU]]), "user.json": private, "a.jsonl": private}
    bring(
        zipped({"1.zip": zipped(part), "2.zip": zipped({"conversations.json": exports.chatgpt([[TIDES]])})})
    )
    assert bring.prompts == [HAIKU, TIDES]


def test_a_folder_is_walked_without_following_links_or_reading_accounts(bring, tmp_path):
    folder = tmp_path / "sessions"
    (folder / "2025").mkdir(parents=True)
    (folder / "2025" / "rollout-1.jsonl.zst").write_bytes(zstandard.compress(exports.codex([[HAIKU]])))
    (folder / "settings.json").write_text('{"theme": "dark"}')
    for path in (folder / "user.json", tmp_path / "elsewhere.jsonl"):
        path.write_bytes(jsonl([{"prompt": TIDES}]))
    (folder / "link.jsonl").symlink_to(tmp_path / "elsewhere.jsonl")
    assert import_paths(bring.lab, [folder]).problems == []
    assert bring.prompts == [HAIKU]


def test_claude_code_drops_what_the_tool_wrote(bring):
    untyped = [
        claude_code_turn([{"type": "tool_result", "content": TIDES}]),
        *(claude_code_turn(TIDES, **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
        *map(claude_code_turn, ["<command-name>/clear</command-name>", "[Request interrupted by user]"]),
        *map(claude_code_turn, ["<local-command-stdout>a b c d", "<task-notification>a b c d"]),
        claude_code_turn("<system-reminder>Only a reminder here</system-reminder>"),
    ]
    typed = claude_code_turn([{"type": "text", "text": f"<system-reminder>x\ny</system-reminder>{HAIKU}"}])
    assert bring(jsonl([*untyped, {"type": "new-kind"}, typed])).skipped == {Skip.NOT_TYPED: len(untyped)}
    assert bring.prompts == [HAIKU]


def test_codex_subagents_and_aider_commands_are_not_typed_prompts(bring):
    opening = {"type": "session_meta", "payload": {"source": {"subagent": "review"}}}
    bring(jsonl([opening, exports.codex_event("user_message", message=TIDES)]))
    bring(exports.aider([["/add a.py b.py c.py d.py", "<blank>", f"/ask {HAIKU}"]]).replace(b"\n", b"\r\n"))
    assert bring.prompts == [HAIKU]


def test_open_webui_may_be_one_bare_object(bring):
    bring(json.dumps(exports.open_webui_chat([HAIKU]), indent=1).encode())
    assert bring.prompts == [HAIKU]


@pytest.mark.parametrize("write", [exports.chatgpt, exports.claude, exports.open_webui, exports.claude_code])
def test_a_damaged_conversation_loses_no_other(bring, write):
    report = bring(write([[HAIKU], ["BROKEN"], [TIDES]]).replace(b'"BROKEN"', b'"a" oops ['))
    assert bring.prompts == [HAIKU, TIDES]
    assert len(report.problems) == 1 and "export, line " in report.problems[0]


def test_half_an_emoji_a_wrong_type_and_a_cut_end_lose_nothing_else(bring):
    chats = [exports.chatgpt_chat([HAIKU + "\udc00"]), {"mapping": {"a": {"message": 7}}}]
    report = bring(json.dumps([*chats, *map(exports.chatgpt_chat, [[TIDES], [TRIP]])]).encode()[:-40])
    assert (bring.prompts, report.skipped) == ([HAIKU, TIDES], {Skip.DAMAGED: 2})


def test_secrets_and_long_prompts_never_reach_the_vault(bring):
    key = "sk-" + "aB3x" * 9
    report = bring(exports.chatgpt([[f"Why is my key {key} refused?"], ["word " * 7000], [HAIKU]]))
    assert report.skipped == {Skip.SECRET: 1, Skip.TOO_LONG: 1}
    own = bring(f"prompt\nUse {key} to log in\n".encode())
    assert "line 2" in own.problems[0] and key not in "".join(own.summary())
    assert bring.prompts == [HAIKU]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Mine;;;\r\n\r\nPrompt;Kind;Domain;Expected\r\nCafé: 6×7?;Video script;Side Work;42\r\n", "cp1252"),
        ("prompt\tkind\tdomain\texpected\nCafé: 6×7?\tvideo_script\tside-work\t42", "utf-16"),
        (
            '{"Prompt": "Café: 6×7?", "kind": "video scripts", "domain": "side work", "expected": 42}',
            "utf-16",
        ),
        ('[{"prompt":"Café: 6×7?","kind":"video_script","domain":"side-work","expected":"42"}]', "utf-8-sig"),
    ],
)
def test_own_tasks_as_people_save_them(bring, text, encoding):
    bring(text.encode(encoding))
    [task] = bring.tasks
    assert (task.prompt, task.kind, task.domain) == ("Café: 6×7?", "video_script", "side-work")
    assert (task.expected, task.source) == ("42", "custom")


def test_each_faulty_row_is_named_by_its_line(bring):
    rows = [{"prompt": "a", "kind": "poem"}, {"prompt": "b", "check": "size:3"}, {"domain": "work"}]
    good = {"prompt": "Hi", "check": {"type": "max_words", "n": 5}}
    report = bring(jsonl(rows) + b'{"prompt":\n' + jsonl([good]) + b'{"prompt": "caf\xe9"}')
    assert [problem.split(", ")[1] for problem in report.problems] == [f"line {n}" for n in (1, 2, 3, 4, 6)]
    assert [(task.prompt, task.check.n) for task in bring.tasks] == [("Hi", 5)]


@pytest.mark.parametrize(
    "content", [b"", b"Dear diary", b'{"theme": "dark"}', b"PK\x03\x04torn", b"SQLite format 3\0torn"]
)
def test_what_is_no_export_is_refused_by_name(bring, content):
    with pytest.raises(BadInput, match="mystery"):
        bring(content, "mystery")


def test_a_missing_or_too_large_file_is_refused_before_anything_is_added(bring, tmp_path):
    good, large = tmp_path / "good", tmp_path / "large"
    good.write_bytes(exports.chatgpt(CHATS))
    with pytest.raises(NotFound):
        import_paths(bring.lab, [good, large])
    with large.open("wb") as file:
        file.truncate(EXPORT_BYTES + 1)
    with pytest.raises(TooLarge, match="4 GB"):
        import_paths(bring.lab, [good, large])
    assert bring.prompts == []


@pytest.mark.parametrize("pack", [zstandard.compress, lambda data: zipped({"a.json": data})])
def test_the_limit_counts_unpacked_bytes(bring, monkeypatch, pack):
    monkeypatch.setattr(sources, "EXPORT_BYTES", 100_000)
    with pytest.raises(TooLarge):
        bring(pack(b"[{" + b" " * 200_000))


def test_a_large_export_streams_with_progress(bring, monkeypatch):
    monkeypatch.setattr(intake, "_PROGRESS_EVERY_S", -1)
    chats = [exports.chatgpt_chat([f"Explain the number {n}"], "reply " * 20_000) for n in range(200)]
    data, told = zipped({"conversations.json": json.dumps(chats)}), []
    bring(exports.chatgpt([[HAIKU]]))  # loads the vocabulary
    tracemalloc.start()
    bring(data, on_progress=lambda done, total: told.append(done / total))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(bring.prompts) == 201 and peak_bytes < 5e6  # of 24 MB
    assert told == sorted(told) and told[-1] == 1 and any(0.4 < share < 0.6 for share in told)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


class Trickle:
    def __init__(self, text, step):
        self.text, self.step = text, step

    def read(self, _size):
        piece, self.text = self.text[: self.step], self.text[self.step :]
        return piece


@fuzzed
@given(st.lists(st.fixed_dictionaries({"a": JSON}), max_size=4), st.integers(1, 30), st.booleans())
def test_objects_are_the_same_wherever_the_chunks_end(records, step, as_array):
    text = json.dumps(records, indent=1) if as_array else jsonl(records).decode()
    assert [found.fields for found in objects.Objects(Trickle(text, step))] == records


@fuzzed
@given(st.data())
def test_changed_bytes_give_a_report_or_a_clear_refusal(data):
    writers = [write for _, write in exports.WRITERS] + [lambda _: b'prompt,check\n"a, b",number:3\n']
    pack = data.draw(st.sampled_from([bytes, bytes, zstandard.compress, lambda it: zipped({"a.json": it})]))
    content = bytearray(pack(data.draw(st.sampled_from(writers))(CHATS)))
    for place, new in data.draw(st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=2)), max_size=4)):
        start = int(place * len(content))
        content[start : start + 1] = new
    with tempfile.TemporaryDirectory() as folder:
        bring = Importer(Path(folder))
        try:
            assert bring(bytes(content)).added == len(bring.tasks)
        except (BadInput, TooLarge) as refusal:
            assert "export" in str(refusal)


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@fuzzed
@given(st.data())
def test_any_value_in_any_field_loses_no_other_conversation(data):
    def own(chats):
        return jsonl({"prompt": it[0], "kind": "coding", "check": {"type": "json"}} for it in chats)

    write = data.draw(st.sampled_from([own, *(write for _, write in exports.WRITERS[:6])]))

    def records(prompt):
        text = write([[prompt]]).decode()
        return json.loads(text) if text[0] == "[" else [*map(json.loads, text.splitlines())]

    changed = records(TRIP)
    holder, key = data.draw(st.sampled_from([*places_in(changed)]))
    holder[key] = data.draw(JSON)
    with tempfile.TemporaryDirectory() as folder:
        bring = Importer(Path(folder))
        bring(jsonl([*records(HAIKU), *changed, *records(TIDES)]))
        assert {HAIKU, TIDES} <= set(bring.prompts)
