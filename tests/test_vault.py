from concurrent.futures import ThreadPoolExecutor

import pytest

from glyphlive.errors import BadInput, Unavailable
from glyphlive.vault import Vault


def test_absent_files_are_empty_and_reading_makes_nothing(tmp_path):
    vault = Vault(tmp_path / "notes")
    assert (vault.read_lines("a.jsonl", dict).records, vault.read_json("a.json", dict)) == ([], None)
    assert not vault.root.exists()


def test_a_torn_line_loses_nothing_else(tmp_path):
    vault = Vault(tmp_path)
    vault.write_atomic("a.jsonl", b'\xef\xbb\xbf{"n": 1}\r\n\r\n{"n": "\xff"}\n{"n": ')
    vault.append("a.jsonl", {"n": 2}, {"n": 3})
    lines = vault.read_lines("a.jsonl", dict[str, int | str])
    assert lines.records == [{"n": 1}, {"n": 2}, {"n": 3}]
    assert [problem.split(", ")[1] for problem in lines.problems] == ["line 3", "line 4"]


def test_a_damaged_json_file_names_its_line(tmp_path):
    vault = Vault(tmp_path)
    vault.write_atomic("a.json", b'\xef\xbb\xbf{\n"a": 1,\n}')
    with pytest.raises(BadInput, match=r"a\.json.*line [23]"):
        vault.read_json("a.json", dict)
    assert [path.name for path in vault.arena.iterdir()] == ["a.json"]


def test_the_lock_keeps_threads_apart_and_may_be_nested(tmp_path):
    vault = Vault(tmp_path)

    def count(_):
        with vault.lock():
            vault.append("a.jsonl", len(vault.read_lines("a.jsonl", int).records))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(20)))
    assert vault.read_lines("a.jsonl", int).records == list(range(20))


def test_a_vault_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match="Cannot use"):
        Vault(tmp_path / "file").append("a.jsonl", {})
