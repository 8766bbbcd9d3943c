import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trimtab.core.domain.memory import Bank
from trimtab.core.hosts.claude_code.memory_index import DIALECT as CLAUDE
from trimtab.core.hosts.openclaw.memory_files import DIALECT as CLAW
from trimtab.core.hosts.shared.memory_undo import revert_memory
from trimtab.core.memory.markdown_file import MarkdownFile
from trimtab.core.memory.markdown_split import Part

LINES = st.sampled_from(
    [
        *("", "", "  ", "# Memory", "## Notes", "## Host A", "### Never", "Title", "=====", "---", "***", "key: value"),
        *(
            "- Use tabs.",
            "- Use tabs.",
            "* Port 7001",
            "+ 端口 😀",
            "  - nested",
            "  more",
            "\tcode",
            "-",
            "1. First",
            "2) Second",
        ),
        *(
            "Steps:",
            "**Label**",
            "A paragraph.",
            "> quoted",
            "```",
            "~~~",
            "| a | b |",
            "|---|---|",
            "[x]: y.md",
            "\0",
            "\x0b\u2028",
        ),
        *(
            "<!-- note -->",
            "<!--",
            "-->",
            "<div>",
            "<!-- observed: 2026-01-05 | status: active -->",
            "- [A](a.md) — hint",
        ),
        *(
            "## Promoted From Short-Term Memory (2026-01-05)",
            "<!-- openclaw-memory-promotion:k -->",
            "- Seen. <!-- trigger: a -->",
        ),
    ]
) | st.text(max_size=12)
FILES = st.builds(
    lambda bom, lines, last: bom + "".join(line + end for line, end in lines) + last,
    st.sampled_from(["", "", "\ufeff"]),
    st.lists(st.tuples(LINES, st.sampled_from(["\n", "\n", "\n", "\r\n", "\r"])), max_size=25),
    LINES,
)
DIALECTS = st.sampled_from([CLAW, CLAUDE])
PROMOTED = """# Memory

- Use tabs.

## Promoted From Short-Term Memory (2026-01-05)

<!-- openclaw-memory-promotion:a -->
- First scrap. <!-- trigger: one --> <!-- importance: 8 -->
<!-- openclaw-memory-promotion:b -->
- Second scrap.
"""


@settings(max_examples=500)
@given(FILES | st.text(), DIALECTS)
def test_parsing_then_writing_returns_the_same_bytes(source, dialect):
    document = MarkdownFile(source, dialect)
    assert document.render().encode() == source.encode()
    assert len(set(document.entries)) == len(document.entries) and all(document.entries)


@given(FILES, DIALECTS, st.data())
def test_an_edit_leaves_every_other_entry_heading_and_comment_as_it_was(source, dialect, data):
    document = MarkdownFile(source, dialect)
    entry = data.draw(st.sampled_from(document.entries or [""]))
    spared = [
        piece.raw
        for piece in document.pieces
        if piece.part is not Part.BLANK
        and not (entry and piece.name == entry)
        and "Promoted" not in piece.raw
        and not (piece.level and "Promoted" in source)
    ]
    edits = [lambda: document.add("Fresh.")]
    if entry:
        edits += [lambda: document.remove(entry), lambda: document.replace(entry, "Fresh.")]
    data.draw(st.sampled_from(edits))()
    rest = document.render()
    for raw in spared:
        assert raw in rest
        rest = rest.partition(raw)[2]


@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.rstrip()]
)
def test_entries_are_bullets_and_paragraphs_with_what_they_introduce(saved):
    source = "# Memory\n\nA paragraph\nof two lines.\n\n- One\n  - inner\n* Two\n\nTo deploy:\n1. Build\n2. Ship\n\n<!-- a\n- hidden -->\n```\n# code\n```\n"
    assert MarkdownFile(saved(source), CLAW).entries == [
        "A paragraph\nof two lines.",
        "One\n- inner",
        "Two",
        "To deploy:\n1. Build\n2. Ship",
        "```\n# code\n```",
    ]


def test_the_hosts_comments_stay_with_a_reworded_entry_and_go_with_a_removed_one():
    document = MarkdownFile(PROMOTED, CLAW)
    document.replace("First scrap.", "Scrap.")
    assert document.render() == PROMOTED.replace("First scrap.", "Scrap.")
    document.remove("Second scrap.")
    assert document.render().endswith("<!-- importance: 8 -->\n")
    document.remove("Scrap.")
    assert document.render() == "# Memory\n\n- Use tabs.\n"


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("", "- New\n  # line\n"),
        ("* One\r\n* Two", "* One\r\n* Two\r\n* New\r\n  # line\r\n"),
        ("## Never\n- Deploy on Friday\n", "## Never\n- Deploy on Friday\n\n## Notes\n\n- New\n  # line\n"),
        ("## Notes\n- One\n\n## Host A\n- Two\n", "## Notes\n- One\n- New\n  # line\n\n## Host A\n- Two\n"),
        (PROMOTED, PROMOTED.replace("tabs.\n", "tabs.\n- New\n  # line\n")),
    ],
)
def test_a_new_entry_goes_where_no_heading_changes_its_meaning(source, wanted):
    document = MarkdownFile(source, CLAW)
    document.add("New\n# line")
    assert document.render() == wanted


def test_the_same_text_in_two_places_is_two_entries():
    document = MarkdownFile(
        "## Host A\n- Backups run nightly.\n- Backups run nightly.\n## Host B\n- Backups run nightly.\n", CLAW
    )
    first, repeat, other = document.entries
    assert [document.spots[entry].repeats for entry in document.entries] == ["", first, ""]
    document.remove(repeat)
    document.replace(other, other.replace("nightly", "weekly"))
    assert document.render() == "## Host A\n- Backups run nightly.\n## Host B\n- Backups run weekly.\n"


def test_an_undo_puts_an_entry_back_under_its_heading_in_a_file_that_was_rewritten():
    before, after = "## Host A\n- One\n- Two\n\n## Host B\n- Three\n", "## Host A\n- One\n\n## Host B\n- Three\n"
    current = "## Host B\n* Three\n* Four\n## Host A\n* One\n* Five\n"
    merged = MarkdownFile(
        revert_memory("MEMORY.md", before, after, current, Bank(), lambda text: MarkdownFile(text, CLAW)), CLAW
    )
    assert {entry: spot.scope[-1] for entry, spot in merged.spots.items()} == {
        "One": "A",
        "Two": "A",
        "Five": "A",
        "Three": "B",
        "Four": "B",
    }
