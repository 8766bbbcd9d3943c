"""`--fit` with no model."""

import pytest

from tests.trims import EXPIRED, MIXED, TIDES, acting, answered, trim

RULES = (
    "Never deploy after 15:00 on Fridays to box7.example.net, port 7100, or to /srv/apps, whatever the ticket says.",
    "Prefers reports as 3 bullet points in ~/reports/weekly.md, under 200 words, sent at 08:00 on the 1st.",
    "Anaru may approve stock orders up to $200 through orders.example.net, on 2 days of the week, without a call.",
    "Jangan pernah menghapus cadangan lama di /srv/backup sebelum pukul 22:00, port 7100, versi 3.2, kapasitas 18 GB.",
    "Calendar conventions: personal → Main 1, work → Team 2, house → Family 3, school → Kids 4, sport → Club 5.",
)


def detail(n):
    return f"Rack {n}: hub SW-{n}0 in slot {n}, panel P{n}, uplink 10.0.{n}.1, serial in ~/racks/r{n}.txt, 42 units."


def size_after(proposal):
    return proposal["memory"][0]["after"]


def test_it_takes_the_proofs_first_and_stops_at_the_target(home):
    home.limit(1200)
    home.memory(EXPIRED, *map(detail, range(1, 11)))
    proposal = trim(home, "--fit", "70")
    assert acting(proposal)[0]["kind"] == "expired" and proposal["memory"][0]["advice"] is None
    assert 840 - 3 * len(detail(1)) < size_after(proposal) <= 840
    home.json("apply", proposal["id"], "--yes")
    everything = "".join(data.decode() for _, data in home.tree().values() if data)
    assert len(home.read("memories/MEMORY.md")) == size_after(proposal)
    assert all(detail(n) in everything for n in range(1, 11))
    assert acting(trim(home, "--fit", "70")) == []


def test_it_takes_no_rule_and_says_how_far_off_it_is_and_what_to_try(home):
    home.limit(600)
    home.memory(*RULES)
    proposal = trim(home, "--fit", "70")
    advice, over = proposal["memory"][0]["advice"], size_after(proposal) - 420
    assert acting(proposal) == [] and f"{over} chars over the target of 70%" in advice
    assert "--ask" in advice and "memory limit 800 --target memory" in advice


@pytest.mark.parametrize("remark", ["hands off", "Maria's business", "the family has no other"])
def test_a_clause_with_no_figure_or_literal_may_be_a_rule_so_it_stays(home, remark):
    home.limit(300)
    home.memory(*(f"{detail(n)[:-1]}, {remark}." for n in range(1, 4)))
    assert acting(trim(home, "--fit", "70")) == []


def test_the_survivor_of_a_repeat_is_not_moved(home):
    home.limit(300)
    home.memory(detail(1), detail(1).lower(), detail(2), detail(3))
    trim(home, "--fit", "10", "--yes")
    assert home.entries()[0] == detail(1) and detail(2) not in home.entries()


def test_nothing_leaves_the_users_file_but_the_next_best_cuts_are_named(home):
    home.memory(*map(detail, range(1, 13)), file="USER.md")
    proposal = trim(home, "--fit", "70")
    assert acting(proposal) == [] and "To free more, select item" in proposal["memory"][1]["advice"]


def test_a_rule_stays_when_the_detail_around_it_moves(home):
    home.limit(300)
    home.memory(
        MIXED.replace(
            "41 minutes.", "41 minutes. The disk there has 4 TB, of which 1.2 TB hold 96 sets under /data/restic."
        )
    )
    (item,) = acting(trim(home, "--fit", "70"))
    assert item["verdict"] == "MOVE" and item["new_text"].endswith("Never prune the monthly ones.")


def test_a_move_that_its_pointer_would_outweigh_is_not_made(home):
    home.limit(70)
    home.memory("Rack 1: hub SW-10, panel P1, 42 units in all.")
    assert acting(trim(home, "--fit", "70")) == []


def test_an_entry_that_the_operator_keeps_is_planned_around(home):
    home.limit(1200)
    home.memory(*map(detail, range(1, 11)))
    first = acting(trim(home, "--fit", "70"))[0]["n"]
    proposal = trim(home, "--fit", "70", "--set", f"{first}=KEEP")
    assert first not in [item["n"] for item in acting(proposal)] and size_after(proposal) <= 840


def test_an_index_is_fitted_by_its_lines(claude):
    claude.memory(
        *(f"Tides {n}: station S{n} is at 10.0.{n}.1." for n in range(60)),
        *(f"Never touch dial {n}." for n in range(100)),
    )
    trim(claude, "--fit", "70", "--yes")
    assert claude.json("memory", "show")[0]["lines"] <= 140 and "Never touch dial 99." in claude.entries()


def test_making_room_uses_the_same_harmless_moves(home):
    home.limit(320)
    home.memory(RULES[0], *TIDES)
    home.json("memory", "add", "Staging uses port 7001.", "--make-room", "--yes")
    assert home.entries()[0] == RULES[0] and TIDES[0] in home.read("memory-bank/tide-board.md")


@pytest.mark.parametrize("percent", ["0", "101", "most"])
def test_a_target_is_a_percentage(home, percent):
    assert home.run("memory", "trim", "--fit", percent).code == 2


def test_a_refused_edit_is_reported_though_a_move_of_the_rules_takes_its_entry(home):
    home.limit(300)
    home.memory(*map(detail, range(1, 4)))
    options = ("--fit", "20", *answered(home, {"entries": ["Rack 1"], "keep": "Rack 1: hub SW-99."}))
    first = trim(home, *options)["items"][0]
    assert (first["verdict"], first["selected"]) == ("MOVE", True) and "edit was refused: it " in first["reason"]
    printed = home.run("memory", "trim", *options).err
    assert "1 edit: 1 failed a check" in printed and "The model's edit of item 1 was refused: it " in printed


def test_a_refused_edit_is_not_among_the_next_best_cuts(home):
    home.limit(600)
    home.memory(*RULES)
    proposal = trim(home, "--fit", "70", *answered(home, {"entries": ["Never deploy"], "keep": "Deploy to box7."}))
    assert (
        proposal["items"][0]["reason"].startswith("Left out") and "To free more" not in proposal["memory"][0]["advice"]
    )


def test_a_guess_that_would_lose_a_rule_is_not_among_the_next_best_cuts(home):
    home.memory("Always keep shop database dumps for 14 days.", "Now always keep shop database dumps for 30 days.")
    proposal = trim(home, "--fit", "1")
    assert proposal["items"][0]["verdict"] == "REMOVE" and "To free more" not in proposal["memory"][0]["advice"]
