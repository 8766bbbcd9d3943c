import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.homes import D
from trimtab.core.hosts.shared.entry_list import EntryList, strict_entries

PIECES = st.sampled_from(
    ["a", "b c", "字", "\n", "\n\n", "§", D, " ", "# H\n", "- item\n", "```\n", "| x |\n", "Do:\n"]
)
TEXTS = st.lists(PIECES, max_size=24).map("".join)
MARKDOWN = "# Memory\n\n## Hosts\n\n- otter runs Docker\n- burrow runs ZFS\n  - never reboot it\n\nTo deploy:\n\n1. build\n2. push\n"


@given(TEXTS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
def test_reading_then_writing_gives_the_same_bytes(text, newline, bom):
    source = bom + text.replace("\n", newline)
    assert EntryList(source).render() == source


@given(TEXTS)
def test_size_is_what_the_host_counts_whatever_the_layout(text):
    assert EntryList(text).chars == len(D.join(strict_entries(text)))


@given(TEXTS)
def test_a_repair_keeps_every_line_and_leaves_what_the_host_writes(text):
    document = EntryList(text)
    document.repair()
    repaired = document.render()
    assert repaired == D.join(strict_entries(repaired))
    assert {line.strip() for line in text.split("\n")} - {"", "§"} <= {line.strip() for line in repaired.split("\n")}


def test_markdown_splits_into_headings_bullets_and_whole_procedures():
    assert EntryList(MARKDOWN).entries == [
        "# Memory",
        "## Hosts",
        "- otter runs Docker",
        "- burrow runs ZFS\n  - never reboot it",
        "To deploy:\n\n1. build\n2. push",
    ]


def test_removing_from_markdown_leaves_the_rest_as_it_was():
    document = EntryList(MARKDOWN)
    document.remove("- otter runs Docker")
    assert document.render() == MARKDOWN.replace("- otter runs Docker\n", "")


def test_a_repaired_document_needs_no_second_repair():
    document = EntryList(MARKDOWN)
    document.repair()
    again = EntryList(document.render())
    assert again.is_regular and again.entries[0] == "# Memory\n## Hosts\n- otter runs Docker"


@pytest.mark.parametrize("text", ["a\n§\n§\n§\n§\nb", "§\na\n\n§\n\nb\n§\n", "a\n § \nb"])
def test_stray_delimiters_are_never_entries(text):
    document = EntryList(text)
    assert document.entries == ["a", "b"] and not document.is_regular


def test_an_entry_of_several_lines_stays_one_entry():
    entry = "Release steps:\n- tag\n- build\n- publish"
    assert EntryList(entry).entries == [entry]


def test_removing_an_entry_removes_its_exact_repeats_and_keeps_the_final_newline():
    document = EntryList(D.join("abab") + "\n")
    document.remove("b")
    assert document.render() == f"a{D}a\n"


SECTIONS = "# Notes\n\n## Staging\n- Port 7001\n- Backups nightly\n\n## Old\n\n## Production\n- Backups nightly\n\n## Never do these\n- force push\n- reboot otter\n"


def test_a_line_that_needs_its_heading_is_never_an_entry_of_its_own():
    assert EntryList(SECTIONS).entries[1:] == [
        "## Staging\n- Port 7001\n- Backups nightly",
        "## Old",
        "## Production\n- Backups nightly",
        "## Never do these\n- force push\n- reboot otter",
    ]


@pytest.mark.parametrize("lines", [2, 200])
def test_after_a_repair_every_line_is_still_under_its_own_heading(lines):
    hosts = ("otter", "burrow")
    document = EntryList(
        "## Empty\n" + "".join(f"## {host}\n" + "".join(f"- {host} fact {n}\n" for n in range(lines)) for host in hosts)
    )
    document.repair()
    again = EntryList(document.render())
    assert again.is_regular and again.entries[0] == "## Empty"
    for entry in again.entries[1:]:
        heading, *facts = entry.split("\n")
        assert facts and all(fact.startswith(f"- {heading[3:]} ") for fact in facts)
    assert document.render().count("fact") == 2 * lines
