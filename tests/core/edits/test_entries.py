import pytest

from trimtab.core.memory.router import QUESTIONS, route


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.home)
def test_each_question_takes_its_example(question):
    assert route(question.example).home is question.home


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("用户喜欢简短的回答。", "user"),
        ("I live in Graz.", "user"),
        ("Never deploy on Fridays.", "memory"),
        ("The router password is Heron-4471x", "nowhere"),
        ("2025-03-04: the fan was just dusty.", "nowhere"),
        ("Thanks!", "nowhere"),
        ("To publish: build the site, upload it, then purge the cache.", "skill"),
        ("The team decided to postpone the redesign.", "project-docs"),
        ("12:00:01 INFO up\n12:00:02 WARN slow\n12:00:03 ERROR down", "artifact"),
        ("The rack has a switch, a patch panel and a shelf for the modem. " * 8, "memory-bank"),
    ],
)
def test_the_gate_says_where_a_fact_belongs(home, text, place):
    assert home.json("memory", "route", text)["destination"] == place


def test_an_addition_goes_where_the_gate_sends_it(home):
    for question in QUESTIONS:
        result = home.run("memory", "add", question.example, "--yes")
        assert result.code == (question.home == "artifact")
    assert home.entries("USER.md") == ["Prefers short answers."] and "renew the domain" in home.read(
        "memory-bank/handoff.md"
    )
    (skill,) = home.skills().values()
    fact, pointer, bank = home.entries()
    assert fact == "Staging uses port 7001." and skill["name"] in pointer and "memory-bank/INDEX.md" in bank


def test_a_target_overrules_the_gate_but_not_the_scanner(home):
    home.json("memory", "add", "TODO: renew the domain.", "--target", "memory", "--yes")
    assert home.entries() == ["TODO: renew the domain."]
    assert home.json("memory", "add", "TODO: renew the domain.", "--yes")["applied"] is False
    message = home.refuses("memory", "add", "The router password is Heron-4471x", "--target", "user", "--yes")
    assert "secret" in message and "Heron" not in message
    assert "§" in home.refuses("memory", "add", "One.\n§\nTwo.", "--yes")


def test_replace_and_remove_need_one_entry(home):
    home.memory("Staging uses port 7001.", "Production uses port 443.")
    assert "2 entries" in home.refuses("memory", "remove", "port", "--yes")
    assert "nearest" in home.refuses("memory", "remove", "Staging uses prot 7001", "--yes")
    home.json("memory", "replace", "7001", "Staging uses port 7002.", "--yes")
    home.json("memory", "remove", "443", "--yes")
    assert home.entries() == ["Staging uses port 7002."] and len(home.json("memory", "removed")) == 1


def test_the_guidance_has_this_homes_caps_and_passes_the_scanner(home):
    home.limit(4400)
    home.write("SOUL.md", text := home.json("memory", "guidance")["text"])
    assert "4,000" in text and home.findings("scan", str(home.path / "SOUL.md")) == []
