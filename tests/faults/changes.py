"""Every kind of change. Each function prepares a home, and returns the command that proposes the change or makes it."""

import json

from tests.homes import idle
from tests.hosts import ClaudeCode, FarWorkspace, Folder, Hermes, OpenClaw
from tests.long_skills import long_body
from tests.trims import MIXED, TIDES, TWINS, acting, answered, apply_trim
from trimtab.core.memory.bank import sections
from trimtab.core.trim.notes import propose_return, read_notes

EVENT = "The router is offline from 2024-03-02 to 2024-03-04; no calls then."
TODO = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."
STEPS = (
    "Label printer stuck: 1. Run cancel -a desk. 2. Power it off. 3. Hold Feed until it blinks. 4. Print a test label."
)


def trim(home):
    """A removal, moves to the handoff file and to a new skill, a combination, a split, and a project's move."""
    home.skill("other")
    home.memory("Use tabs.", EVENT, TODO, STEPS, *TWINS, MIXED, *TIDES)
    edits = (
        {"entries": ["TODO"], "move_to": "handoff"},
        {"entries": ["Label printer"], "move_to": "new-skill:label-printer"},
        {"entries": ["/srv/apps", "ports from"], "keep": f"{TWINS[0][:-1]}, ports from 7100."},
        {"entries": ["Snapshots"], "move_to": "topic:snapshots", "keep": "Snapshots: never prune the monthly ones."},
        {"entries": ["cache.db", "wave.svg"], "move_to": "topic:tide-board"},
    )
    options = answered(home, *edits)
    assert len(acting(home.json("--read-only", "memory", "trim", *options))) == 8
    return f"memory trim {' '.join(options)} --yes"


def bring_back(home):
    """Only the dashboard does this, so it gives the proposal itself."""
    home.memory("Use tabs.", MIXED)
    apply_trim(home, "--to", "2=topic:snapshots")
    workspace = home.open()
    (note,) = read_notes(workspace, snapshot := workspace.snapshot())
    return propose_return(workspace, snapshot, note, sections(note.text)[0][0])


def add(home):
    return "memory add --target memory --yes Tabs."


def repair(home):
    home.write(home.notes, "\ufeffUse tabs.\n\n§\n\nPort is 7001.")
    return "memory trim --yes"


def limit(home):
    if isinstance(home, Hermes):
        home.limit(2500)
    return "memory limit 3000 --yes"


def limit_in_a_new_config(home):
    return "memory limit 3000 --yes"


def disable(home):
    home.skill("a")
    home.skill("b-side")
    return "skills disable a b-side --yes"


def enable(home):
    home.json(*disable(home).split())
    return "skills enable a --yes"


def merge(home):
    home.skill("a")
    home.write(home.skill("b-side", "Other.\n") / "scripts/run.sh", "echo")
    home.skill("z", "See the `b-side` skill.\n")
    if home.notes:
        home.memory("See skill `b-side`.")
    if isinstance(home, Hermes):
        home.usage({"a": idle(1), "b-side": idle(2)})
        home.jobs({"name": "Nightly", "skills": ["b-side"]})
    return "skills merge a b-side --yes"


def umbrella(home):
    """Of the skills that `merge` makes, with all that points at them."""
    merge(home)
    return "skills umbrella both-guides a b-side --yes"


def curator_pass(home):
    for name in "abc":
        home.skill(f"cat/{name}")
    home.usage({"a": idle(200), "b": idle(200), "c": idle(40)})
    return "curator run --yes"


def create(home):
    return "skills create fresh --description New. --body Steps. --yes"


def edit(home):
    home.skill("a")
    return "skills patch a --old Does --new Tries --yes"


def describe(home):
    for name in "ab":
        home.skill(name)
    answer = {"descriptions": [{"n": 1, "description": "Oil a wheel."}, {"n": 2, "description": "Mend a cart."}]}
    (reply := home.path.parent / "reply.json").write_text(json.dumps(answer))
    return f"skills describe a b --answer {reply} --yes"


def reworded_merge(home):
    """A model's text takes the survivor's place, so a copy of that goes to the archive."""
    merge(home)
    answer = {"same_job": True, "reason": "Same.", "body": "Do the thing, and the other.\n"}
    (reply := home.path.parent / "reply.json").write_text(json.dumps(answer))
    return f"skills merge a b-side --answer {reply} --yes"


def split(home):
    home.skill("a", long_body(21_000))
    return "skills split a --yes"


def relink(home):
    """One link is rewritten, and the other's file is copied from the archive."""
    home.write(home.skill("old") / "references/wheel-oil-table.md", "Oil.")
    home.json("curator", "archive", "old")
    home.write(
        home.skill("a", "See [gears](gears.md) and `references/wheel-oil-table.md`.\n") / "assets/gears.md", "G."
    )
    return "skills relink --yes"


def delete(home):
    home.write(home.skill("a") / "scripts/run.sh", "echo")
    (home.path / home.root / "a/link").symlink_to("scripts/run.sh")
    return "skills delete a --yes"


def archive(home):
    home.skill("a")
    return "curator archive a"


def restore(home):
    home.json(*archive(home).split())
    return "curator restore a"


def pin(home):
    home.skill("a")
    return "curator pin a"


def adopt(home):
    home.skill("a")
    return "curator adopt a"


def pause(home):
    home.skill("a")
    return "curator pause"


def repair_records(home):
    home.skill("a")
    home.usage({"a": idle(1, state="archived")})
    return "curator repair --yes"


def approve_staged(home):
    home.memory("Use tabs.")
    home.stage("0a1b2c3d", action="add", target="memory", content="Port is 7001.")
    return "apply 0a1b2c3d --yes"


def revert_the_agent(home):
    home.skill("a")
    home.json("status")
    home.skill("a", "Rewritten.\n")
    return f"undo {home.json('history')[0]['id']} --yes"


def redact(home):
    home.skill("a", "The password is Tall-Heron-42\n")
    home.write(f"{home.root}/a/scripts/login.py", "login('Tall-Heron-42')\n")
    if home.notes:
        home.memory("Use tabs.", "The desk takes Tall-Heron-42.")
    return f"secrets redact {home.json('secrets')[0]['id']} --yes"


_EVERYWHERE = (
    redact,
    merge,
    reworded_merge,
    umbrella,
    describe,
    create,
    edit,
    split,
    relink,
    delete,
    archive,
    restore,
    pin,
    adopt,
    pause,
    revert_the_agent,
)
CHANGES = [
    *(
        (Hermes, prepare)
        for prepare in (trim, bring_back, add, repair, curator_pass, repair_records, approve_staged, *_EVERYWHERE)
    ),
    *((kind, prepare) for kind in (OpenClaw, ClaudeCode) for prepare in (trim, bring_back, add, *_EVERYWHERE)),
    *((Folder, prepare) for prepare in _EVERYWHERE),
    (FarWorkspace, trim),
    (Hermes, limit),
    (Hermes, limit_in_a_new_config),
    (OpenClaw, limit),
    *((kind, prepare) for kind in (Hermes, OpenClaw, ClaudeCode) for prepare in (disable, enable)),
]
