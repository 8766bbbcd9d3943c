import pytest
from msgspec import Struct

from trimtab.core.domain.errors import BadAnswer
from trimtab.core.llm.schemas import bounded, parsed, schema_of


class Edit(Struct):
    text: str
    drops: list[str] | None = None


class Plan(Struct):
    edits: list[Edit] = []


WHOLE = '{"edits": [{"text": "Use {braces} and ```."}]}'


@pytest.mark.parametrize(
    "text",
    [
        f"Sure! Here is {{the plan}}:\n```json\n{WHOLE}\n```\nAnything else? :-}}",
        f'{WHOLE}\nTo keep everything, use {{"edits": []}}.',
        f'It fits {{"type": "object", "description": "{"long " * 20}"}}: {WHOLE}',
        f'<think>{{"edits": [{{"text": "{"A first draft. " * 9}"}}]}}</think>{WHOLE}',
    ],
)
def test_the_answer_is_found_among_remarks(text):
    assert parsed(text, Plan) == Plan([Edit("Use {braces} and ```.")])


@pytest.mark.parametrize(
    "text",
    [
        '{"edits": [{"text": "a"}, {"text": "b',
        '{"edits": [{"text": "a"} {"text": "a much longer piece than all that came before"}]}',
        '{"edits": [{"text": "\\ud800"}]}',
        '{"edits":' * 5000,
    ],
    ids=["cut off", "comma missing", "half a surrogate pair", "runaway nesting"],
)
def test_a_piece_of_a_broken_answer_does_not_pass_for_an_empty_one(text):
    with pytest.raises(BadAnswer, match="malformed"):
        parsed(text, Plan)


def test_rows_caps_the_outer_lists_and_inner_ones_hold_sixteen():
    edits = bounded(schema_of(Plan), 40)["properties"]["edits"]
    drops = edits["items"]["properties"]["drops"]["anyOf"][0]
    assert (edits["minItems"], edits["maxItems"], drops["maxItems"]) == (0, 40, 16)
