"""A folder of skills, behind the Host protocol. It has no memory, and nothing records the use of its skills."""

from collections.abc import Sequence
from pathlib import Path

from trimtab.core.domain.places import Places
from trimtab.core.domain.skills import Origin, SkillRules
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.base import records
from trimtab.core.hosts.base.host import BaseHost
from trimtab.core.hosts.base.state_folder import STATE, state_outside
from trimtab.core.hosts.folder import NAME
from trimtab.core.hosts.protocol import HomeLayout
from trimtab.core.hosts.shared.common_folders import installed_by_lock, other_agents_roots
from trimtab.core.hosts.shared.other_agents import may_be_another_agents
from trimtab.core.hosts.shared.other_homes import OtherHomes, Reach
from trimtab.core.hosts.shared.roots import Root, Visibility
from trimtab.core.hosts.shared.scan import ARCHIVE, Scan, WalkRules
from trimtab.core.skills.package import GENERATED

_SKIPPED = GENERATED | {ARCHIVE, "site-packages", ".tox", ".nox"}


class FolderHost(BaseHost):
    name = NAME
    title = "Folder"
    rules = SkillRules()

    def __init__(self, home: Path, state: Path | None = None) -> None:
        places = Places(home, {STATE: state or state_outside(home)})
        super().__init__(places, HomeLayout(STATE, ".", (str(home),)), f"{STATE}/{records.FILE}")
        self.profile = home.name
        # Codex writes its memory folder anew, with the skills in it, so an edit there would not last.
        skipped = _SKIPPED | {"memories", ".system"} if may_be_another_agents(home) else _SKIPPED
        self._walk = WalkRules(lambda name: name not in skipped and not name.startswith("<"))

    def roots(self, problems: list[Problem]) -> list[Root]:
        return [Root(self.home, "folder's", self._walk)]

    def visibilities(self, scans: Sequence[tuple[Root, Scan]], problems: list[Problem]) -> list[Visibility]:
        named = ((f, root, self.home.name if f.name == "." else f.name) for root, scan in scans for f in scan.skills)
        installed = installed_by_lock(self.home)
        return [
            Visibility(f, root, name, f.description, Origin.HUB if f.key in installed else root.origin, f.header.fault)
            for f, root, name in named
        ]

    def finds(self, path: str) -> bool:
        return all(map(self._walk.enters, path.split("/")))

    def reach(self, roots: Sequence[Root], neighbours: OtherHomes) -> Reach:
        """An agent's own root counts too: its pins and read-only skills are known only when it is opened as such."""
        reach = neighbours.reach(neighbours.homes(), [], [self.home])
        for agent, root in other_agents_roots(self.home):
            reach.add(agent, [], neighbours.links(root))
        return reach
