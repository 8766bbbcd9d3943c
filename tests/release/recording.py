"""Record what a release writes, and what it offers. Run this file with that release's Python, in a checkout of it.

Files are kept as JSON, because git would drop
their modes and obey the state folder's .gitignore.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDED = Path(__file__).parent / "0.1.0"
ENTRIES = [
    "Use tabs in every Makefile.",
    "It is important to note that the staging server listens on port 7001 at this point in time.",
    "On 2024-03-02 the router was restarted and the line came back.",
    "The billing export runs from /srv/billing/export.sh and writes to the finance share.",
    "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server.",
    "Label printer stuck: 1. Run cancel -a desk. 2. Power it off. 3. Hold Feed until it blinks. 4. Print a test label.",
    "Shop deploys go through the shop-ci pipeline on port 8443. They need a green build.",
]
OVERRULED = "Shop deploys go through the shop-ci pipeline on port 8443."
LATER = "On 2024-07-08 the backup disk was swapped and the first run finished."
CHOICES = ["--word", "2=Staging listens on port 7001.", "--set", "3=REMOVE", "--to", "4=topic:billing"]
CHOICES += ["--to", "5=handoff", "--to", "6=new-skill:label-printer", "--set", "8=KEEP"]
HOSTS = {
    "hermes": (".hermes", "memories/MEMORY.md", "config.yaml", "\n§\n".join),
    "openclaw": (".openclaw", "workspace/MEMORY.md", "openclaw.json", lambda texts: "".join(f"- {t}\n" for t in texts)),
}


def files_in(home):
    """Locks hold nothing."""
    files = (file for file in sorted(home.rglob("*")) if file.is_file() and not file.name.endswith("lock"))
    return {
        str(file.relative_to(home)): {"mode": f"{file.stat().st_mode & 0o777:o}", "text": file.read_bytes().decode()}
        for file in files
    }


def fields_of(value, path=""):
    """Every key of a JSON document, by its path."""
    if isinstance(value, list):
        return {field for inner in value for field in fields_of(inner, f"{path}[]")}
    members = value.items() if isinstance(value, dict) else ()
    return {field for key, inner in members for field in (f"{path}.{key}", *fields_of(inner, f"{path}.{key}"))}


def record_home(host, user):
    folder, memory, config, joined = HOSTS[host]
    home = user / folder

    def trimtab(*arguments):
        command = [sys.executable, "-m", "trimtab.cli", "--home", str(home), *arguments, "--json"]
        variables = {"HOME": str(user), "USER": "operator", "HERMES_MANAGED_DIR": str(user / "managed")}
        return json.loads(subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout)

    (home / memory).parent.mkdir(parents=True)
    (home / config).write_text("{}\n")
    (home / memory).write_text(joined([*ENTRIES, OVERRULED, LATER]))
    before = files_in(home)
    proposed = trimtab("memory", "trim", *CHOICES)
    applied = trimtab("apply", proposed["id"], "--only", "2,3,4,5,6", "--yes")
    waiting = trimtab("memory", "trim")
    return {
        "folder": folder,
        "memory": memory,
        "applied": applied["id"],
        "waiting": waiting["id"],
        "removed": {entry["id"]: entry["text"] for entry in trimtab("memory", "removed")},
        "trim_fields": sorted(fields_of(proposed)),
        "before": before,
        "files": files_in(home),
    }


def record_interface():
    import msgspec

    from tests.reference import commands
    from trimtab.core.domain.settings import Settings

    flags = {
        path: [name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)]
        for path, command in commands()
    }
    return {
        "commands": {path: [name for name in names if name.startswith("-")] for path, names in flags.items()},
        "settings": msgspec.to_builtins(Settings()),
    }


if __name__ == "__main__":
    sys.path.insert(0, os.getcwd())
    RECORDED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        recorded = {host: record_home(host, Path(scratch, host)) for host in HOSTS}
    for name, document in (recorded | {"interface": record_interface()}).items():
        (RECORDED / f"{name}.json").write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n")
