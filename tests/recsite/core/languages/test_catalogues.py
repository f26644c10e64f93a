"""Every message of the source is translated, whole, in every language. `make messages` lists what is not."""

import csv
import gettext
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.utils import translation

from catalog.sources.starter.table import read_starter_records
from recsite.core.languages.particles import PARTICLE
from recsite.core.languages.recorded import translate_recorded
from recsite.core.languages.terms import stored_term

ROOT, LOCALE = settings.PACKAGE_DIR.parent, settings.LOCALE_PATHS[0]
LANGUAGES = [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
PLACEHOLDER = re.compile(r"%\(\w+\)[\d.]*[sdf]|\{\w+[^{}]*\}")
MARKUP = re.compile(r"</?(?:a|b|br|code|em|strong)\b|href=\"[^\"]*\"")
each_language = pytest.mark.parametrize("language", LANGUAGES)


def read(language, locale=LOCALE):
    return polib.pofile(str(Path(locale, language, "LC_MESSAGES", "django.po")))


def translations(entry):
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


@each_language
def test_nothing_is_untranslated_fuzzy_or_obsolete(language):
    assert [entry.msgid for entry in read(language) if not entry.translated()] == []


@each_language
def test_placeholders_and_markup_match_the_english(language):
    def parts(text):
        return set(PLACEHOLDER.findall(text)), sorted(MARKUP.findall(text))

    assert [
        entry.msgid
        for entry in read(language)
        for text in translations(entry)
        if text and parts(text) not in (parts(entry.msgid_plural or entry.msgid), parts(entry.msgid))
    ] == []


@each_language
def test_compiled_file_holds_what_the_source_does(language):
    compiled = gettext.translation("django", LOCALE, [language])._catalog
    expected = {
        (entry.msgid_with_context, form) if entry.msgid_plural else entry.msgid_with_context: text
        for entry in read(language).translated_entries()
        for form, text in enumerate(translations(entry))
    }
    assert {key: text for key, text in compiled.items() if key} == expected


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_catalogues_hold_exactly_the_messages_of_the_source(tmp_path):
    for folder in ("catalog", "recommender", "recsite", "templates"):
        skipped = shutil.ignore_patterns("__pycache__", "static")
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True, ignore=skipped)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "DJANGO_SETTINGS_MODULE": "recsite.settings"}

    subprocess.run(
        [sys.executable, "-m", "recsite", "update_messages"], cwd=tmp_path, env=environment, check=True
    )

    for language in LANGUAGES:
        ours, fresh = (read(language, locale) for locale in (LOCALE, tmp_path / "recsite" / "locale"))
        keys = [{(entry.msgid_with_context, entry.msgid_plural) for entry in one} for one in (ours, fresh)]
        assert keys[0] ^ keys[1] == set(), "Run `make messages`."


def test_a_korean_particle_after_a_placeholder_is_left_to_be_chosen():
    fixed = re.compile(r"\)[sd](?:</\w+>|[’〉])*(?:[을를이가은는과와로]|으로)(?![가-힣(])")
    texts = [text for entry in read("ko") for text in translations(entry)]
    assert [text for text in texts if fixed.search(text)] == []
    # Only filling in with % chooses one.
    assert [text for text in texts if PARTICLE.search(text) and "%(" not in text] == []


@each_language
def test_the_starter_catalogues_genres_and_languages_are_translated_and_lead_back(language):
    with Path(LOCALE, language, "terms.csv").open(encoding="utf-8") as file:
        terms = {(row["kind"], row["name"]): row["translation"] for row in csv.DictReader(file)}
    records = read_starter_records()
    needed = {("genre", genre) for record in records for genre in record.genres}
    needed |= {("language", record.language) for record in records if record.language}
    assert needed - terms.keys() == set()
    assert {(kind, stored_term(kind, terms[kind, name])) for kind, name in needed} == needed


@pytest.mark.parametrize(
    ("recorded", "shown"),
    [
        ("A rollback is in force.", "롤백이 적용 중입니다."),
        ("Nothing has changed since version 3.", "버전 3 이후 바뀐 것이 없습니다."),
        ("Asked for a tuning.", "튜닝을 요청했습니다."),
        ("MemoryError: out of memory", "MemoryError: out of memory"),
    ],
)
def test_what_was_recorded_in_english_is_shown_in_korean(recorded, shown):
    assert translate_recorded(recorded) == recorded
    with translation.override("ko"):
        assert translate_recorded(recorded) == shown
