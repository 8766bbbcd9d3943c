import json

import pytest

from trimtab.core.skills.when_to_use import without_when_to_use

WHEN = "## When to use\n\n- The attic printer jams again\n- Toner streaks on paper\n\nDo not use for:\n- Scanning receipts\n"


@pytest.fixture
def shop(home):
    home.skill("office/printer", f"{WHEN}\n## Steps\n\n- Open the tray.\n", "Clear a printer that jams.")
    home.skill("office/paper", description="Order paper and toner.")
    home.skill("plot", description="Draw a chart.")
    return home


def picking(choose):
    """A model that answers each request, once for each index."""
    return lambda given: {
        "picks": [
            {"n": row["n"], "skills": [choose(row["request"], index) for index in given["indexes"]]}
            for row in given["requests"]
        ]
    }


def test_a_request_ranks_the_lines_of_the_index_and_the_ranker_is_called_a_stand_in(shop):
    ranking = shop.json("skills", "try", "the printer jams on this paper")["ranking"]
    assert [row["path"] for row in ranking] == ["office/printer", "office/paper"]
    assert (
        ranking[0]["score"] > ranking[1]["score"]
        and "Estimated by matching words" in shop.run("skills", "try", "a chart").out
    )


def test_only_the_part_of_a_description_that_the_model_sees_competes(home):
    home.skill("long", description="A complete and thorough guide to everything that concerns our zebras.")
    assert home.json("skills", "try", "zebras")["ranking"] == []


def test_the_suite_is_saved_cases_past_requests_and_when_to_use_lines(shop):
    shop.conversation("c1", "draw me a chart", skill_view={"name": "plot"})
    shop.json("skills", "try", "we ran out of toner", "--save", "printer")
    result = shop.json("skills", "try")
    assert (result["picked"], result["tried"]) == (2, 4)
    assert [(miss["request"], miss["wanted"], miss["got"], miss["source"]) for miss in result["misses"]] == [
        ("we ran out of toner", "office/printer", "office/paper", "saved"),
        ("Toner streaks on paper", "office/printer", "office/paper", "skill"),
    ]
    assert "paper took 2 requests from printer" in shop.run("skills", "try").out
    shop.json("skills", "try", "we ran  out of toner", "--forget")
    assert shop.json("skills", "try")["tried"] == 3
    assert "has not been saved" in shop.refuses("skills", "try", "we ran out of toner", "--forget")


@pytest.mark.parametrize("heading", ["## When to Use This Skill", "### 🎯 Triggers", "## 触发条件", "## 1. Use when:"])
def test_a_when_to_use_section_is_found_under_other_headings_and_line_ends(home, heading):
    text = f"---\nname: a\ndescription: Jams.\n---\n{heading}\n\n1. **Printer** jams\n\n## Steps\n\n- Open the tray\n"
    home.write("skills/a/SKILL.md", "\ufeff" + text.replace("\n", "\r\n"))
    assert home.json("skills", "try")["tried"] == 1
    assert "Printer" not in without_when_to_use(text) and "tray" in without_when_to_use(text)


def test_a_saved_case_keeps_no_secret(shop):
    shop.json("skills", "try", "log in, the password is Tall-Heron-42", "--save", "plot")
    assert "Tall-Heron" not in shop.read("trimtab/decisions.json")


def test_the_model_picks_from_the_index_as_the_host_words_it(shop, chat):
    chat.usual = picking(lambda request, index: "Printer" if "jams" in request else "no-such-skill")
    result = shop.json("skills", "try", "--model")
    assert result["by_model"] and [(miss["wanted"], miss["got"]) for miss in result["misses"]] == [
        ("office/printer", None)
    ]
    assert r"  office:\\n    - paper: Order paper and toner.\\n" in chat.everything
    assert [row["path"] for row in shop.json("skills", "try", "it jams", "--model")["ranking"]] == ["office/printer"]


def test_an_answer_that_leaves_requests_out_is_not_scored(shop, chat):
    chat.script = [{"picks": [{"n": 1, "skills": ["printer"]}]}]
    result = shop.json("skills", "try", "--model")
    assert not result["by_model"] and "leaves out 1 of the requests" in result["model"]["errors"][0]


def test_a_drop_in_picks_on_real_requests_is_an_objection_unless_evidence_only_warns(shop):
    shop.conversation("c1", "draw me a chart", skill_view={"name": "plot"})
    describe = ("skills", "describe", "plot", "--text", "Pictures of numbers.", "--yes")
    assert "picked for 1 request fewer" in shop.refuses(*describe)
    shop.write("trimtab/config.yaml", "evidence: warn\n")
    evidence = shop.json(*describe)["evidence"]
    assert (evidence["picked_before"], evidence["picked_after"]) == (1, 0)


def test_the_stand_in_on_a_skills_own_lines_only_warns(shop):
    shop.skill("fixer", "## When to use\n\n- A tap drips\n", "Mend a tap.")
    change = shop.json("skills", "describe", "fixer", "--text", "Plumbing.", "--yes")
    assert change["applied"] and change["evidence"]["picked_after"] < change["evidence"]["picked_before"]


def test_a_models_picks_by_hand_stay_with_the_proposal_and_object_to_a_drop(shop, tmp_path):
    waiting = shop.json("skills", "describe", "printer", "--text", "Clear jams in the attic.")["id"]
    request = shop.json("skills", "try", "--proposal", waiting, "--ask", "-")["request"]
    given = json.loads(request.partition("# Data\n\n")[2].partition("\n")[0])
    answer = picking(lambda request, index: "paper" if "attic" in index else "printer")(given)
    (reply := tmp_path / "reply.txt").write_text(json.dumps(answer))
    evidence = shop.json("skills", "try", "--proposal", waiting, "--answer", str(reply))["evidence"]
    assert evidence["by_model"] and (evidence["picked_before"], evidence["picked_after"]) == (2, 0)
    assert "2 requests fewer" in shop.refuses("apply", waiting, "--yes")


def test_a_secret_that_the_index_cuts_in_two_is_still_masked(home):
    password = "S3cr3tPassw0rdXyZ9kLmn"
    home.skill("db", description=f"Query the shop at postgres://admin:{password}@db.internal.example.com/shop")
    home.skill("db-tools", description="Query the shop.")
    for command in ("try query --ask -", "describe db-tools --ask -", "describe db --text Query", "check"):
        result = home.run("skills", *command.split())
        assert "postgres://admin:" in result.out and password[:8] not in result.out + result.err, command


def test_a_models_trial_is_not_used_once_a_case_is_saved(shop, chat):
    shop.conversation("c1", "draw me a chart", skill_view={"name": "plot"})
    waiting = shop.json("skills", "describe", "plot", "--text", "Draw a graph.")["id"]
    chat.usual = picking(lambda request, index: "plot")
    shop.json("skills", "try", "--proposal", waiting, "--model")
    assert shop.json("show", waiting)["evidence"]["by_model"]
    shop.json("skills", "try", "a chart", "--save", "plot")
    assert "“a chart” would not lead to plot" in shop.refuses("apply", waiting, "--yes")


@pytest.mark.parametrize("answer", ["", json.dumps({"picks": [{"n": 1, "skills": ["plott"]}]})])
def test_an_answer_that_cannot_be_used_is_an_error(shop, tmp_path, answer):
    (reply := tmp_path / "reply.txt").write_text(answer)
    message = shop.refuses("skills", "try", "a chart", "--answer", str(reply))
    assert "cannot be used" in message and ("“plott”" in message) == bool(answer)


def test_the_words_that_lead_into_a_when_to_use_line_match_nothing(home):
    home.skill("game", "## When to use\n\n- The user asks about chess openings\n", "Chess.")
    home.skill("survey", description="When the user asks about what users want.")
    assert home.json("skills", "try")["picked"] == 1


def test_an_umbrella_is_tried_on_its_members_own_lines(shop):
    evidence = shop.json("skills", "umbrella", "desk", "printer", "plot", "--description", "Toner streaks")["evidence"]
    assert evidence["replayed"] == 2
