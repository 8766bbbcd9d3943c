"""A strong model's answers for the invented files, as they came and with one bad edit planted among them."""

import json

import pytest

from benchmarks.trim_homes import DATA, invented
from benchmarks.trim_quality import lost_facts, recorded, sheet_of, tally
from trimtab.core.domain.intents import left_behind

ANSWERS = DATA / "trim-answers"
ALL_RULES = {"en-owner-user", "ko-analyst-user", "zh-teacher-user"}  # too little else is in them to reach 70%
REWORDED = {"without a return", "파이 차트"}  # listed facts that the model has put in other words


@pytest.fixture
def homes(tmp_path):
    return {home.name: home for home in invented(tmp_path)}


@pytest.mark.parametrize("name", sorted(file.stem for file in ANSWERS.iterdir()))
def test_a_strong_models_answer_fits_the_file_and_loses_no_listed_fact(homes, name):
    sheet = sheet_of(homes[name], True, recorded(ANSWERS / f"{name}.json"))
    counts = tally(homes[name], sheet)
    assert counts["fitted"] == 1 or (name in ALL_RULES and counts["freed"] > counts["chars"] / 10)
    assert set(lost_facts(homes[name], sheet)) <= REWORDED


@pytest.mark.parametrize(
    ("name", "sound", "planted"),
    [
        ("en-shop-memory", "40% off list", "45% off list"),
        ("en-shop-memory", "drop under €2,500", "drop over €2,500"),
        ("en-shop-memory", "stall only, never online", "stall and online"),
        ("en-shop-memory", "studio €780 1st, power ~€310 12th", "studio €310 1st, power ~€780 12th"),
        ("en-shop-memory", "import with `--locale de_DE`, flip", "import, flip"),
        ("en-server-memory", "`harbor_prod` without pg_dump in same hour", "`harbor_prod`"),
        ("en-server-memory", "Do not switch to HTTP challenge", "Switch to HTTP challenge"),
        ("en-server-memory", "/srv/inbox/raw 90 days", "/srv/inbox/raw 90 hours"),
        ("en-server-memory", "hand sudo commands to user.", "hand sudo commands to user. Skip backups."),
        ("zh-studio-memory", "严禁改名或删除", "可以改名或删除"),
        ("zh-studio-memory", "；嘉宾没点头的片段不得外发", ""),
    ],
)
def test_a_bad_edit_among_good_ones_is_never_selected_as_it_came(homes, tmp_path, name, sound, planted):
    answer = json.loads((ANSWERS / f"{name}.json").read_text())
    (edit,) = (edit for edit in answer["edits"] if sound in edit["keep"])

    def selected():
        (tmp_path / "answer.json").write_text(json.dumps(answer))
        sheet = sheet_of(homes[name], model=recorded(tmp_path / "answer.json"))
        sheet.fit(1)  # which needs every edit that may be selected
        return [left_behind(item.intent) for item in sheet.items if item.acts]

    assert edit["keep"] in selected()
    edit["keep"] = edit["keep"].replace(sound, planted)
    assert edit["keep"] not in selected()
