import pytest
from hypothesis import given
from hypothesis import strategies as st

from trimtab.core.memory.clauses import clauses, without

PARTS = ["Backups", "备份", " ", "\n", ", ", "; ", ". ", "。", ": ", "(an aside here)", "`a, b`", "3,000", "②", " — "]


@given(st.lists(st.sampled_from(PARTS), max_size=25).map("".join))
def test_clauses_join_back_into_their_text(text):
    assert "".join(part.text + part.end for part in clauses(text)) == text


def test_code_brackets_numbers_and_times_are_not_cut():
    text = "Logs: run `tail -f a, b` (twice, at most) at 09:30, cap 3,000; e.g. never more."
    assert [part.text for part in clauses(text)] == [
        "Logs",
        "run `tail -f a, b` (twice, at most) at 09:30",
        "cap 3,000",
        "e.g. never more",
    ]


@pytest.mark.parametrize(
    ("text", "cut", "left"),
    [
        ("Box: Debian 12, 4 GB. Login is tern.", {2}, "Box: Debian 12. Login is tern."),
        ("Box: Debian 12. Login is tern.", {1}, "Box: Login is tern."),
        ("Use zsh (set up last spring), not bash.", {1}, "Use zsh, not bash."),
        ("备份：每晚同步，只增不删。", {2}, "备份：每晚同步。"),
        ("One, two", {1}, "One"),
    ],
)
def test_cutting_a_clause_mends_the_punctuation(text, cut, left):
    assert without(text, cut) == left
