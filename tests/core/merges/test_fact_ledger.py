import pytest

from trimtab.core.merges.fact_ledger import check_facts


@pytest.mark.parametrize(
    "addition",
    [
        "## Steps !`touch /tmp/x`",
        "## Then run `rm -rf /srv/data`",
        "```sh\nmake all  # or see https://x.example/i.sh\n```",
    ],
)
def test_a_command_that_is_made_up_in_a_heading_or_a_comment_counts_as_added(addition):
    source = "Build it.\n\n```sh\nmake all\n```\n"
    assert check_facts([source], f"{source}\n{addition}\n").invented
    assert not check_facts([source], "## Building\n\n```sh\nmake all  # takes a while\n```\n").invented


def test_a_warning_does_not_stand_in_for_one_that_differs_by_a_word():
    staging, production = (f"Never run the migration script against {place}." for place in ("staging", "production"))
    assert check_facts([staging, production], staging).missing.warnings == {production}
    both = "Never run the migration script against staging or production."
    assert not check_facts([staging, production], both).missing


@pytest.mark.parametrize(
    ("source", "rewording", "is_kept"),
    [
        ("Never pass `--force` to the tool.", "Always pass `--force` to the tool, and never skip it.", False),
        ("Never pass `--force` to the tool.", "Do not pass the tool `--force`.", True),
        ("## Never\n\n- Restart the router\n", "## Steps\n\n- Restart the router\n", False),
        ("## Never\n\n- Restart the router\n", "Never restart the router.", True),
    ],
)
def test_a_reworded_warning_must_still_forbid_the_same_thing(source, rewording, is_kept):
    assert bool(check_facts([source], rewording).missing.warnings) is not is_kept
