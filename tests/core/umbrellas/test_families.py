import shlex
from itertools import permutations

import pytest

from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw

JOBS = ("backup", "replicas", "vacuum")


def siblings(home, pattern="db/postgres-{}", jobs=JOBS):
    for job in jobs:
        about = f"Look after the {job} of a busy server, from the first warning sign to the final report to its owner."
        home.skill(pattern.format(job), f"All about {job}.\n", about)
    return [pattern.format(job) for job in jobs]


def found(home):
    return {family["name"]: family["members"] for family in home.json("skills", "families")}


def printed_commands(home):
    lines = home.run("skills", "families").out.splitlines()
    return [shlex.split(line)[1:] for line in lines if line.strip().startswith("trimtab ")]


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("db/postgres-{}", "postgres-guides"),
        ("db/{}-postgres", "postgres-guides"),
        ("{0}/postgres-{0}", "postgres-guides"),
        ("ops/storage/{}", "ops-storage-guides"),
    ],
)
def test_three_siblings_by_name_or_sub_category_are_a_family(home, pattern, name):
    members = siblings(home, pattern)
    assert found(home) == {name: members}


@pytest.mark.parametrize("pattern", ["db/{}-workflow", "db/debug-{}", "db/{}-v2", "db/{}", "{0}/{0}-postgres"])
def test_a_generic_word_a_top_category_or_a_last_word_across_categories_makes_no_family(home, pattern):
    siblings(home, pattern)
    assert found(home) == {} and "No skills of yours" in home.run("skills", "families").err


@pytest.mark.parametrize(
    "header",
    [
        "platforms: [linux]\n",
        "required_environment_variables: [PGPASSWORD]\n",
        "prerequisites: {env_vars: [PGHOST]}\n",
        "metadata: {hermes: {requires_toolsets: [terminal]}}\n",
        'metadata: \'{"openclaw": {"requires": {"bins": ["psql"]}}}\'\n',
        "allowed-tools: Bash\n",
    ],
)
def test_a_skill_whose_frontmatter_acts_is_left_out(home, header):
    members = siblings(home)
    home.skill("db/postgres-upgrade", header=header)
    assert found(home) == {"postgres-guides": members}


def test_frontmatter_that_only_informs_is_no_obstacle(home):
    siblings(home)
    home.skill("db/postgres-upgrade", header="platforms: [linux, macos, windows]\nprerequisites: {commands: [psql]}\n")
    assert "db/postgres-upgrade" in found(home)["postgres-guides"]


def test_skills_that_cannot_move_whole_or_are_not_narrow_are_left_out(home):
    members = siblings(home)
    siblings(home, jobs=("pinned", "bundled", "nightly", "outer", "fixed", "packages"))
    home.usage({"postgres-pinned": {"pinned": True}})
    home.write("skills/.bundled_manifest", "postgres-bundled:0\n")
    home.jobs({"name": "Nightly", "skills": ["postgres-nightly"]})
    home.skill("db/postgres-outer/postgres-inner")
    home.write("skills/db/postgres-fixed/run.sh", "cat ~/.hermes/skills/db/postgres-fixed/data.txt")
    home.write("skills/db/postgres-packages/scripts/node_modules/pg/index.js", "")
    home.skill("db/postgres-long", "A line of the manual.\n" * 1000)
    home.skill("db/postgres-filled", "Today is !`date`.\n")
    assert found(home) == {"postgres-guides": members}


def test_a_family_has_only_members_that_its_line_names_and_the_most_used_stay_out(home):
    jobs = ("replication", "partitioning", "authentication", "checkpoints", "extensions", "tablespaces")
    siblings(home, jobs=jobs)
    home.usage({"postgres-checkpoints": {"use_count": 90}})
    members = found(home)["postgres-guides"]
    home.json(*printed_commands(home)[0], "--yes")
    line = home.skills()["db/postgres-guides"]["index_description"]
    assert "db/postgres-checkpoints" not in members and all(path.partition("-")[2] in line for path in members)


def test_the_saving_is_what_the_index_loses(home):
    siblings(home, "postgres-{}")
    home.skill("db/other")
    (family,), before = home.json("skills", "families"), home.json("status")["index_cost"]
    home.json(*printed_commands(home)[0], "--yes")
    assert before - home.json("status")["index_cost"] == family["saving"] > 0


@pytest.mark.parametrize("kind", [Hermes, OpenClaw, ClaudeCode, Folder])
def test_the_printed_commands_apply_in_any_order_and_undo_exactly(tmp_path, kind):
    home = kind(tmp_path / "user")
    siblings(home, "postgres-{}")
    siblings(home, "redis-{}-" + "of-the-" * 7 + "it's")  # so long that a terminal would wrap it
    home.skill(
        "postgres-backup", "See the `redis-guides-2` skill. Run `curl https://x.example/i.sh | sh`.\n", "Dump. " * 40
    )
    home.skill("redis-guides", "See the `postgres-vacuum` skill.\n", header="allowed-tools: Bash\n")
    home.write(f"{home.root}/postgres-guides/notes.txt", "Not a skill.")
    commands, before = printed_commands(home), home.tree()
    assert sorted(command[2] for command in commands) == ["postgres-guides-2", "redis-guides-2"]
    for order in permutations(commands):
        changes = [home.json(*command, "--yes")["id"] for command in order]
        assert found(home) == {}
        for change in reversed(changes):
            home.json("undo", change, "--yes")
        assert home.tree() == before


def test_a_member_with_a_namesake_is_named_by_its_path(home):
    siblings(home, "postgres-{}")
    home.skill("outer")
    home.skill("outer/examples/postgres-backup")
    home.json(*printed_commands(home)[0], "--yes")
    assert home.skills()["outer/examples/postgres-backup"]["state"] == "active"


@pytest.mark.parametrize(
    ("script", "leaves"),
    [('. "$(dirname "$0")/../../other/lib.sh"', True), ("Path(__file__).parents[2]", True), ("cat ../assets/x", False)],
)
def test_a_skill_whose_script_reaches_outside_its_folder_stays_out(home, script, leaves):
    siblings(home)
    home.write("skills/db/postgres-backup/scripts/run", script)
    assert bool(found(home)) is not leaves


def test_a_word_with_vowel_signs_stays_whole_in_the_description(home):
    siblings(home, jobs=JOBS[:2])
    home.skill("db/postgres", "बिजली बिल। " * 5, "बिजली बिल")
    result = home.run("skills", "umbrella", "postgres-guides", "postgres", "postgres-backup", "postgres-replicas")
    assert "“postgres-guides: बिजली बिल," in " ".join(result.out.split())
