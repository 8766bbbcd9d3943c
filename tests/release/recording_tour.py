"""Record what a release answers on the tour, and what it does with the home that the tour leaves.

Link this folder into a checkout of the release, and there run `python -m tests.release.recording_tour`.
"""

import json
import shlex
import tempfile
from pathlib import Path

from tests.release.invented import LAYOUTS, difference, invented_home
from tests.release.recording import RECORDED
from tests.release.tour import take_the_tour

HOOK_HOMES = {"hermes": (".hermes", "memories"), "claude-code": (".claude", "projects")}


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text())


def what_is_remembered(home):
    """What the state alone accounts for, as the commands report it."""

    def picked(rows, *fields):
        return [[row.get(field) for field in fields] for row in rows]

    return {
        "history": picked(home.json("history"), "id", "at", "by", "source", "status", "undoes", "action", "text"),
        "inbox": picked(home.json("inbox"), "id", "source", "status"),
        "removed": picked(home.json("memory removed"), "id", "text", "verdict", "restored"),
        "ages": picked(home.json("memory show")[0]["ages"], "since", "at_least"),
        "skills": picked(home.json("skills list"), "path", "state", "origin", "pinned"),
        "findings": picked(home.run("scan --all")[1]["findings"], "id", "dismissed"),
        "overlaps": picked((pair for pair in home.json("skills overlaps") if pair["same_job"]), "a", "b"),
        "lock": picked(home.run("skills verify")[1]["differences"], "path", "status", "files"),
        "curator": picked([home.json("curator status")], "paused", "keep_proposing"),
        "review": picked([home.json("review --dry-run")], "turns"),
        "offered": picked([home.json("review --since 10000 --dry-run")], "turns", "proposals"),
    }


def effects(home, verb, identities):
    """Those that the release refuses, because an earlier one has outdated them, are left out."""
    found = {}
    for identity in identities:
        try:
            found[identity] = home.effect_of(f"{verb} {identity} --yes")
        except AssertionError as refusal:
            print(f"{home.host}: left out {refusal}")
    return found


def record_host(host, scratch):
    with invented_home(host, scratch / "tour") as home:
        answers, stored, files = take_the_tour(home)
    with invented_home(host, scratch / "again") as home:
        home.lay_out(files)
        remembered = what_is_remembered(home)
        applies = effects(home, "apply", [waiting["id"] for waiting in home.json("inbox")])
        applied = difference(files, home.files())
    with invented_home(host, scratch / "back") as home:
        home.lay_out(files | applied)
        history = home.json("history --by trimtab")
        undoes = effects(home, "undo", [change["id"] for change in history])
    return {
        "answers": {line: [code, " ".join(sorted(fields))] for line, (code, fields) in answers.items()},
        "stored": sorted(stored),
        "remembered": remembered,
        "applies": applies,
        "undoes": undoes,
        "files": files,
        "applied": applied,
    }


def record_hook(host, user):
    """The program goes by its name, and the home by a placeholder."""
    with invented_home("hermes", user) as home:
        folder, inner = HOOK_HOMES[host]
        home.path = user / folder
        (home.path / inner).mkdir(parents=True)
        program, *arguments = shlex.split(home.json(f"--host {host} hook --print-config")["command"])
    return shlex.join([Path(program).name, *arguments]).replace(str(home.path), "{home}")


def save(name, document):
    """A line for each member of each part, which keeps the file short and its diffs readable."""
    parts = []
    for key, part in document.items():
        if isinstance(part, dict):
            members = (f"{json.dumps(inner)}: {json.dumps(value)}" for inner, value in part.items())
            parts.append(f'"{key}": {{\n ' + ",\n ".join(members) + "\n}")
        else:
            parts.append(f'"{key}": {json.dumps(part, indent=1)}')
    (RECORDED / f"{name}.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for host in LAYOUTS:
            save(f"tour-{host}", record_host(host, Path(folder, host)))
        save("hooks", {host: record_hook(host, Path(folder, "hooks", host)) for host in HOOK_HOMES})
