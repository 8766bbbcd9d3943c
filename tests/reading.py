"""The commands that only read, and a demo home of each kind to run them on."""

from datetime import UTC, datetime

from tests.homes import run
from trimtab.core.demo.homes import make_demo
from trimtab.core.workspace import open_workspace

HOSTS = ("hermes", "openclaw", "claude-code", "folder")
READING = (
    "status",
    "homes",
    "inbox",
    "scan",
    "history",
    "history conversation",
    "memory show",
    "memory removed",
    "memory guidance",
    "skills list",
    "skills show {skill}",
    "skills try",
    "skills check",
    "skills overlaps",
    "skills families",
    "curator status",
    "curator usage",
    "curator list-archived",
    "curator list-unmanaged",
    "curator rollback --list",
    "curator audit",
)


class DemoHome:
    def __init__(self, folder, host):
        self.host = make_demo(folder, datetime.now(UTC), host)
        opened = open_workspace(self.host.home, host, self.host.choice)
        self.state = opened.state.path
        self.all_state = opened.host.places.locate(opened.host.layout.state_folder.partition("/")[0])
        choice = ("--profile", self.host.choice) if self.host.choice else ()
        self._options = ("--home", str(self.host.home), "--host", host, *choice)
        self._skill = next(
            line.split('"')[3] for line in self.run("skills list --json").out.splitlines() if '"path"' in line
        )

    def run(self, command):
        return run(*self._options, *command.split())

    def read_all(self, before="", after=""):
        return {command: self.run(f"{before} {command.format(skill=self._skill)} {after}") for command in READING}
