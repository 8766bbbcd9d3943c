import pytest

from tests.homes import idle


@pytest.fixture
def web(home):
    """Everything that can point at a skill points at old-way."""
    home.skill("ops/new-way")
    home.skill("misc/old-way", "Run scripts/go.sh.\n")
    home.write("skills/misc/old-way/scripts/go.sh", "echo old")
    home.skill(
        "ops/friend",
        "See [it](../../misc/old-way/SKILL.md).\n",
        header="metadata:\n  hermes:\n    related_skills: [old-way, other]  # kept\n",
    )
    home.write("skills/ops/friend/scripts/call.sh", "sh ~/.hermes/skills/misc/old-way/scripts/go.sh")
    home.skill("held", header="related_skills:\n  - old-way\n")
    home.usage({"held": {"pinned": True}, "old-way": idle(3)})
    home.memory("For deploys use skill old-way.", "The old-way branch is frozen.", "old-way-two is unrelated.")
    return home


def references(document):
    return {(one["where"], one["text"], one["rewritten"]) for one in document["items"][0]["references"]}


def test_a_merge_lists_every_reference_and_rewrites_those_that_it_may(web):
    web.jobs({"name": "nightly", "skills": ["other", "old-way", "new-way"], "skill": "other", "x": 1})
    before = web.tree()
    assert references(web.json("skills", "merge", "new-way", "old-way", "--yes")) == {
        ("nightly", None, True),
        ("ops/friend/SKILL.md", None, True),
        ("ops/friend/scripts/call.sh", None, False),
        ("held/SKILL.md", None, False),
        ("memory", "For deploys use skill old-way.", True),
        ("memory", "The old-way branch is frozen.", False),
    }
    assert web.jobs() == [{"id": "j0", "name": "nightly", "skills": ["other", "new-way"], "skill": "other", "x": 1}]
    friend = web.read("skills/ops/friend/SKILL.md")
    assert "related_skills: [new-way, other]  # kept" in friend and "(../new-way/SKILL.md)" in friend
    assert web.entries() == [
        "For deploys use skill new-way.",
        "The old-way branch is frozen.",
        "old-way-two is unrelated.",
    ]
    assert web.tree()["skills/held/SKILL.md"] == before["skills/held/SKILL.md"]
    web.undo()
    assert web.tree() == before


@pytest.mark.parametrize(
    ("job", "field", "becomes"),
    [
        ({"skill": "old-way"}, "skill", "new-way"),
        ({"skills": ["misc/old-way"]}, "skills", ["new-way"]),
        ({"skills": ["/opt/data/skills/misc/old-way"]}, "skills", ["new-way"]),
        ({"workdir": "/opt/data/skills/misc/old-way/scripts"}, "workdir", "/opt/data/skills/ops/new-way/scripts"),
        ({"prompt": "Use the old-way skill."}, "prompt", "Use the new-way skill."),
    ],
)
def test_a_job_follows_a_merge_in_whatever_form_it_names_the_skill(web, job, field, becomes):
    web.jobs(job)
    web.json("skills", "merge", "new-way", "old-way", "--yes")
    assert web.jobs()[0][field] == becomes


def test_a_path_follows_a_file_that_the_merge_renames(web):
    web.write("skills/ops/new-way/scripts/go.sh", "echo new")
    web.jobs({"prompt": "Run ~/.hermes/skills/misc/old-way/scripts/go.sh now"})
    web.json("skills", "merge", "new-way", "old-way", "--yes")
    assert web.read(web.jobs()[0]["prompt"].split()[1].removeprefix("~/.hermes/")) == "echo old"


def test_a_job_made_after_the_proposal_stops_the_merge(web):
    proposal = web.json("skills", "merge", "new-way", "old-way")["id"]
    web.jobs({"name": "late", "skills": ["old-way"]})
    assert "late" in web.refuses("apply", proposal, "--yes")


def test_undo_points_a_job_back_and_keeps_what_the_scheduler_wrote_since(web):
    web.jobs({"skills": ["old-way"], "skill": "old-way", "runs": 1})
    web.json("skills", "merge", "new-way", "old-way", "--yes")
    web.jobs(web.jobs()[0] | {"runs": 2}, {"name": "later"})
    web.undo()
    assert web.jobs() == [
        {"id": "j0", "skills": ["old-way"], "skill": "old-way", "runs": 2},
        {"id": "j1", "name": "later"},
    ]


@pytest.mark.parametrize("command", [("curator", "archive"), ("skills", "delete", "--yes")])
def test_a_skill_leaves_its_job_only_on_request_and_memory_is_only_listed(web, command):
    web.jobs({"name": "nightly", "skills": ["old-way", "other"], "skill": "old-way"})
    assert "nightly" in web.refuses(*command, "old-way")
    entries = web.entries()
    assert ("memory", entries[0], False) in references(web.json(*command, "old-way", "--detach"))
    assert (web.jobs()[0]["skills"], web.jobs()[0]["skill"]) == (["other"], "other") and web.entries() == entries
    assert "related_skills: [other]  # kept" in web.read("skills/ops/friend/SKILL.md")


def test_a_job_that_works_in_the_folder_cannot_be_detached(web):
    web.jobs({"name": "nightly", "workdir": "~/.hermes/skills/misc/old-way"})
    assert "nothing to point it at" in web.refuses("curator", "archive", "old-way", "--detach")


def test_a_full_memory_file_does_not_stop_a_merge(home):
    home.skill("a-much-longer-name")
    home.skill("b-b")
    home.memory("Use skill b-b.")
    home.limit(15)
    (reference,) = home.json("skills", "merge", "a-much-longer-name", "b-b", "--yes")["items"][0]["references"]
    assert "no room" in reference["reason"] and home.entries() == ["Use skill b-b."]


def test_a_pass_says_what_still_names_a_skill_that_it_archives(web):
    web.usage({"old-way": idle(200)})
    assert "Still named in held, ops/friend, MEMORY.md" in web.json("curator", "run")["items"][0]["reason"]


@pytest.mark.parametrize(
    "header",
    [
        "related_skills: >\n  gone\nplatforms: [linux]\n",
        "related_skills: [gone, {name: kept}]\n",
        "tags: &t [gone, x]\nrelated_skills: *t\n",
    ],
)
def test_a_list_that_cannot_be_edited_safely_is_left(home, header):
    home.skill("gone")
    file = home.skill("holder", header=header) / "SKILL.md"
    before = file.read_text()
    assert references(home.json("curator", "archive", "gone")) == {("holder/SKILL.md", None, False)}
    assert file.read_text() == before


@pytest.mark.parametrize(
    "entry",
    [
        "User's writing skill is weak.",
        "My repo has skills/writing/SKILL.md",
        "Skill `writing` is worse than skill `docs`.",
    ],
)
def test_an_entry_that_may_mean_something_else_is_only_listed(home, entry):
    home.skill("docs")
    home.skill("writing")
    home.memory(entry)
    assert references(home.json("skills", "merge", "docs", "writing", "--yes")) == {("memory", entry, False)}
    assert home.entries() == [entry]


def test_a_job_that_names_another_skill_with_the_same_ending_is_not_touched(home):
    for path in ("git", "devops/git", "vcs"):
        home.skill(path, name=path.replace("/", "-"))
    jobs = home.jobs({"skills": ["devops/git"]})
    home.json("skills", "merge", "vcs", "./git", "--yes")
    assert home.jobs() == jobs


@pytest.mark.parametrize(
    "job",
    [
        {"skills": ["/srv/other/skills/misc/old-way"]},
        {"prompt": "~/.hermes/skills/misc/old-way/.venv/bin/python"},
        {"skills": ["old-way"], "prompt": "Run scripts/go.sh."},
        {"script": "run.sh"},
    ],
)
def test_a_merge_that_a_job_could_not_follow_is_refused(web, job):
    web.write("skills/ops/new-way/scripts/go.sh", "echo new")
    web.write("scripts/run.sh", "sh $HERMES_HOME/skills/misc/old-way/scripts/go.sh")
    web.jobs({"name": "nightly", **job})
    assert "nightly" in web.refuses("skills", "merge", "new-way", "old-way", "--yes")


def test_a_job_is_not_left_without_a_name_whose_bearers_all_leave_at_once(home):
    home.skill("x/a")
    home.skill("y/a")
    home.usage({"a": idle(1)})
    home.jobs({"name": "nightly", "skills": ["a"]})
    assert "nightly" in home.refuses("skills", "delete", "x/a", "y/a", "--yes")
    assert "nothing to run" in home.json("skills", "delete", "x/a", "y/a", "--yes", "--detach")["notes"][0]
    assert home.usage() == {} and home.jobs()[0]["skills"] == []


@pytest.mark.parametrize("since", [("curator", "archive", "friend"), ("curator", "pin", "friend")])
def test_a_deleted_skill_comes_back_whatever_became_of_what_pointed_at_it(web, since):
    web.jobs({"skills": ["old-way"]})
    deletion = web.json("skills", "delete", "old-way", "--detach", "--yes")["id"]
    web.json(*since)
    web.jobs({"skills": ["other"], "skill": "other"})
    assert len([note for note in web.json("undo", deletion, "--yes")["notes"] if "stays as it is" in note]) == 2
    assert "misc/old-way" in web.skills()


def test_a_link_into_a_skill_is_listed(home):
    home.write("skills/a/scripts/go.sh", "echo")
    home.skill("a")
    (home.skill("b") / "scripts").symlink_to("../a/scripts")
    assert references(home.json("skills", "delete", "a")) == {("b/scripts", None, False)}
