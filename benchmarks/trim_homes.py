"""The labelled homes that trims are scored on: invented ones that come with the project, and published ones."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from trimtab.core.domain.memory import Entry, Target
from trimtab.core.text.files import digest
from trimtab.core.workspace import Workspace, open_workspace

DATA = Path(__file__).parent / "data"


@dataclass
class Labelled:
    """`labels` has each entry's verdict and the others that are defensible."""

    name: str
    kind: str
    workspace: Workspace
    labels: dict[Entry, dict]


def lines_of(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def opened(folder, today, read_only=True):
    workspace = open_workspace(folder, "hermes", read_only=read_only)
    workspace.clock = lambda: datetime.fromisoformat(f"{today}T12:00").replace(tzinfo=UTC)
    workspace.neighbours = None
    return workspace


def invented(folder, read_only=True):
    """Each file is written into a home of its own, under `folder`."""
    for file in lines_of("memory-field-shapes.jsonl"):
        home, target = folder / file["name"], Target(file["name"].rpartition("-")[2])
        (home / "memories").mkdir(parents=True)
        (home / "config.yaml").write_text("memory: {}\n")
        (home / f"memories/{target.upper()}.md").write_text("\n§\n".join(entry["text"] for entry in file["entries"]))
        labels = {Entry(target, entry["text"]): entry for entry in file["entries"]}
        yield Labelled(file["name"], "invented", opened(home, file["today"], read_only), labels)


def published(folder):
    """Copies of published homes, one to a folder. Labels are keyed by hashes, so none of their text is here."""
    known = defaultdict(dict)
    for label in lines_of("memory-published-labels.jsonl"):
        known[label["home"]][label["entry"]] = label
    for home in sorted(folder.iterdir()):
        entries = opened(home, "2026-01-01").snapshot().entries()
        hashes = [_hash(entry.text) for entry in entries]
        if labels := known.get(_hash(" ".join(hashes))):
            first, by_entry = labels[hashes[0]], {e: labels[h] for e, h in zip(entries, hashes, strict=True)}
            yield Labelled(home.name, first["set"], opened(home, first["today"]), by_entry)


def _hash(text):
    return digest(text.encode())[:12]
