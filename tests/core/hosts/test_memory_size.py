"""How full a memory file is, and how it reads, however it was saved."""

from tests.homes import note
from trimtab.core.domain.intents import RemoveEntry


def memory_status(home):
    return home.json("status")["memory"][0]


def test_the_bar_follows_a_raised_limit_and_names_its_source(home):
    home.memory("x" * 3000)
    home.limit(4000)
    assert "75% — 3,000/4,000 chars" in (out := home.run("status").out)
    assert "The cap is 4,000 chars (config.yaml)" in out
    home.write("config.yaml", "memory: {}")
    assert "The cap is 2,200 chars (Hermes default)" in home.run("status").out


def test_size_is_in_characters_not_bytes(home):
    home.memory("한" * 1000, "字" * 97)
    status = memory_status(home)
    assert (status["chars"], status["limit"], status["percent"]) == (1100, 2200, 50)


def test_a_crlf_file_has_its_entries_and_undo_restores_its_bytes(home):
    original = "Use tabs.\r\n§\r\nSee handbook §4.\r\n§\r\nPort is 7001."
    home.write("memories/MEMORY.md", original)
    assert memory_status(home)["entries"] == 3
    change = home.apply(RemoveEntry(note("Use tabs.")))
    assert home.read("memories/MEMORY.md") == "See handbook §4.\r\n§\r\nPort is 7001."
    home.json("undo", change.id, "--yes")
    assert home.read("memories/MEMORY.md") == original


def test_a_bom_is_no_part_of_the_first_entry_and_comes_with_a_repair(home):
    home.write("memories/MEMORY.md", b"\xef\xbb\xbfUse tabs.")
    assert (memory_status(home)["chars"], memory_status(home)["entries"]) == (9, 1)
    trim = home.json("memory", "trim", "--yes")
    assert [(item["text"], item["verdict"]) for item in trim["items"]] == [("Use tabs.", "KEEP")]
    assert "Hermes 0.19.0 blocks its first entry" in trim["repairs"][0]["reason"]
    assert home.read("memories/MEMORY.md") == "Use tabs."
