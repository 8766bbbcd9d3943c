"""Entries that each kind of trim edit applies to, and a model that answers with given edits."""

import json

EXPIRED = "Away in Lisbon 3-9 March 2025; no calls then."
STEPS = "Rotating logs: 1) stop the writer 2) move /var/log/app.log aside 3) start the writer 4) compress the old file with zstd"
TIDES = (
    "tide-board: Litestar on port 7100, data in tides/cache.db, 14 stations, refreshed at 04:10.",
    "tide-board styles: palette.json has 6 colours, the logo is static/wave.svg, charts are 640x320.",
)
TWINS = (
    "New service: Python 3.12, Postgres 16, one systemd unit, code in /srv/apps.",
    "New service: Python 3.12, Postgres 16, one systemd unit, ports from 7100.",
)
MIXED = "Snapshots: restic nightly at 02:40 through ~/bin/snap.sh. The last 3 runs sent 18 GB to box7.example.net in 41 minutes. Never prune the monthly ones."


def trim(home, *options):
    return home.json("memory", "trim", *options)


def items(home, *entries):
    home.memory(*entries)
    return trim(home)["items"]


def acting(proposal):
    return [item for item in proposal["items"] if item["selected"] and item["verdict"] != "KEEP"]


def apply_trim(home, *options):
    """Item numbers cannot go with --yes, so the proposal is applied by its id."""
    return home.json("apply", trim(home, *options)["id"], "--yes")


def answering(*edits):
    """A model's answer to a request. Each edit names its `entries` by a part of their text."""

    def answer(document):
        known = [entry for file in document["files"] for entry in file["entries"]]

        def id_of(part):
            return next(entry["id"] for entry in known if part in entry["text"])

        return {"edits": [{"why": "Shorter.", **edit, "entries": list(map(id_of, edit["entries"]))} for edit in edits]}

    return answer


def answered(home, *edits):
    """The options that give `memory trim` these edits, as if they came from a chat window."""
    request = home.run("memory", "trim", "--ask", "-").out
    document = json.loads(next(line for line in request.split("\n") if line.startswith('{"today"')))
    file = home.path.parent / "answer.json"
    file.write_text(json.dumps(answering(*edits)(document)))
    return "--answer", str(file)
