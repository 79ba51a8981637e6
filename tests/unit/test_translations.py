import re
import string

import pytest

from helpers.base.messages import catalogue, language
from helpers.base.paths import COURSE
from tools import translations

AREAS = sorted(path.stem for path in (COURSE / "helpers" / "base" / "messages").glob("*.toml"))


def is_korean(text):
    """It has Hangul, or no words to translate."""
    return bool(re.search("[가-힣]", text)) or not re.search(
        "[A-Za-z]{2}", re.sub(r"{.*?}|Planner|Python|JSON|LangChain|^id$", "", text)
    )


def test_a_few_english_words_are_not_korean():
    assert not is_korean("Run it again") and is_korean("{value} · {count}") and is_korean("다시 실행")


def placeholders(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("area", AREAS)
def test_every_message_has_its_korean(area):
    for key, texts in catalogue(area).items():
        assert texts.keys() == {"en", "ko"} and texts["ko"], key
        assert placeholders(texts["ko"]) <= placeholders(texts["en"]), key
        assert is_korean(texts["ko"]), key


def test_every_message_that_code_names_exists():
    source = "\n".join(path.read_text(encoding="utf-8") for path in (COURSE / "helpers").rglob("*.py"))
    named = set(re.findall(r'(?:say|NotYet)\(\s*"(\w+)\.(\w+)"', source))
    assert len(named) > 100
    assert [f"{area}.{key}" for area, key in named if key not in catalogue(area)] == []


def test_no_translation_is_stale():
    assert translations.digests(translations.pairs()) == translations.recorded(), (
        "python -m tools.translations"
    )


def test_changing_the_english_alone_is_stale():
    before = translations.digests({"a": ("one", "하나"), "b": ("two", "둘")})
    now = translations.digests({"a": ("three", "하나"), "b": ("four", "넷")})
    assert translations.stale(before, now) == ["a"]


@pytest.mark.parametrize(
    ("folder", "expected"), [("", "en"), ("solutions", "en"), ("ko", "ko"), ("ko/solutions", "ko")]
)
def test_the_folder_chooses_the_language(folder, expected, monkeypatch):
    monkeypatch.chdir(COURSE / "notebooks" / folder)
    assert language() == expected
