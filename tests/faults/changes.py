"""Every kind of change. Each function prepares a home, and returns the command that proposes the change or makes it."""

from tests.homes import idle
from tests.hosts import ClaudeCode, FarWorkspace, Folder, Hermes, OpenClaw

EVENT = "On 2024-03-02 the router was restarted and the line came back."
TODO = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."
STEPS = (
    "Label printer stuck: 1. Run cancel -a desk. 2. Power it off. 3. Hold Feed until it blinks. 4. Print a test label."
)


def trim(home):
    home.skill("other")
    home.memory("Use tabs.", EVENT, TODO, STEPS, "The user lives in Graz.")
    return "memory trim --yes"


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


def mend_records(home):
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


_EVERYWHERE = (merge, create, edit, delete, archive, restore, pin, adopt, pause, revert_the_agent)
CHANGES = [
    *((Hermes, one) for one in (trim, add, repair, curator_pass, mend_records, approve_staged, *_EVERYWHERE)),
    *((kind, one) for kind in (OpenClaw, ClaudeCode) for one in (trim, add, *_EVERYWHERE)),
    *((Folder, one) for one in _EVERYWHERE),
    (FarWorkspace, trim),
    (Hermes, limit),
    (Hermes, limit_in_a_new_config),
    (OpenClaw, limit),
]
