"""The links between Claude Code's memory index and its topic files."""

from tests.trims import apply_trim


def test_a_dead_link_and_an_orphan_are_found_and_a_move_leaves_a_pointer(claude):
    todo = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."
    claude.memory("[Build](build.md) — how to build", "[Gone](gone.md) — no longer here", todo)
    claude.topic("build.md")
    claude.topic("stray.md")
    (index,) = claude.json("status")["memory"]
    assert (index["dead_links"], index["orphans"]) == (["gone.md"], ["stray.md"])
    findings = {finding["rule"]: finding for finding in claude.findings("audit")}
    assert "gone.md" in findings["dead-link"]["message"] and findings["orphan"]["path"].endswith("stray.md")
    for rule in ("dead-link", "orphan"):
        claude.json("apply", findings[rule]["proposal"], "--yes")
    apply_trim(claude, "--set", "2=MOVE")
    build, tasks, stray = claude.entries()
    assert (build, stray) == ("[Build](build.md) — how to build", "[Stray](stray.md)")
    assert tasks.startswith("[Open tasks](handoff.md) — ")
    assert todo in claude.read(f"{claude.stored}/memory/handoff.md")
