import re
from pathlib import Path

import pytest

from glyphlive.config import Price, load_config
from glyphlive.errors import BadInput

MINE = '[providers.mine]\nbase_url = "http://box.invalid/v1"\n'


def load(tmp_path, text):
    path = tmp_path / "glyphlive.toml"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return load_config(path)


def test_the_defaults():
    config = load_config(None)
    assert (config.budget.monthly_cap_usd, config.providers, config.vault) == (10, {}, None)


def test_a_file_saved_on_windows(tmp_path):
    text = f'\ufeff{MINE}prices."a.b/c:d" = {{ input = 1, output = 2.5 }}\n[bus]\ntls_ca = "ca.pem"\n'
    config = load(tmp_path, text.replace("\n", "\r\n"))
    assert config.providers["mine"].prices == {"a.b/c:d": Price(1, 2.5)}
    assert config.providers["mine"].preset == "openai-compatible"
    assert config.bus.tls_ca == str(tmp_path / "ca.pem")


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions", "/v1/chat/completions/ ", "", "/"])
def test_urls_as_people_paste_them(tmp_path, path):
    provider = load(tmp_path, f'[providers.ollama]\nbase_url = "HTTP://Box.invalid:1{path}"').providers[
        "ollama"
    ]
    assert (provider.preset, provider.base_url) == ("ollama", "http://box.invalid:1/v1")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[budgit]", ["`budgit`", "Did you mean `budget`?"]),
        ("[Budget]", ["Did you mean `budget`?"]),
        ("[budget]\nmonthly_cap = 5", ["[budget]", "Did you mean `monthly_cap_usd`?"]),
        ("[budget]\nmonthly_cap_usd = -1", ["`monthly_cap_usd`", ">= 0"]),
        ("[budget]\nmonthly_cap_usd = nan", ["`monthly_cap_usd`"]),
        ('[budget]\nmonthly_cap_usd = "$5"', ["`monthly_cap_usd`", "float"]),
        ("budget = 5", ["[budget]", "table"]),
        ("monthly_cap_usd = 5", ["`monthly_cap_usd`", "under [budget]"]),
        ('[budget]\nvault = "notes"', ["`vault`", "above the first"]),
        ("vault = notes", ["line 1"]),
        ("[providers.mine]", ["[providers.mine]", "`base_url` is missing"]),
        ('[providers.mine]\nbase_url = "localhost:9000"', ["`base_url`", "http://"]),
        ('[providers.mine]\nbase_url = "http://box.invalid:port"', ["`base_url`"]),
        ('[providers.mine]\nbase_url = "http://me:SECRET@box.invalid"', ["`base_url`", "api_key_env"]),
        (MINE + 'baseurl = "x"', ["[providers.mine]", "Did you mean `base_url`?"]),
        (MINE + 'preset = "olama"', ["Did you mean `ollama`?"]),
        (MINE + 'api_key = "SECRET"', ["`api_key`", "`api_key_env`"]),
        (MINE + 'api_key_env = "sk-SECRET"', ["`api_key_env`", "name of an environment variable"]),
        (MINE + "prices.m = { input = 1 }", ['prices."m"', "`output`"]),
        (MINE + "prices.gpt-4.1 = { input = 1, output = 1 }", ["quote a model id"]),
        (MINE.replace("mine", "house"), ["`house`"]),
        ('[server]\ntrusted_proxies = ["nginx"]', ["`trusted_proxies`", "10.0.0.0/8"]),
        ('[channel]\nkind = "svg"', ["`kind`", "terminal, glsl, wgsl"]),
        ("[budget]".encode("utf-16"), ["Save it as UTF-8"]),
    ],
)
def test_a_mistake_is_named_with_its_file_key_and_fix(tmp_path, text, words):
    with pytest.raises(BadInput) as caught:
        load(tmp_path, text)
    message = str(caught.value)
    assert [word for word in ["glyphlive.toml", *words] if word not in message] == [], message
    assert "SECRET" not in message


def test_a_missing_file(tmp_path):
    with pytest.raises(BadInput, match=r"absent\.toml"):
        load_config(tmp_path / "absent.toml")


@pytest.mark.parametrize("page", ["configuration.md", "providers.md"])
def test_the_examples_in_the_docs_load(tmp_path, page):
    examples = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[1] / "docs" / page).read_text(), re.S)
    assert examples and all(load(tmp_path, example).providers for example in examples)
