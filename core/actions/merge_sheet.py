"""A merge that the operator is adjusting."""

from collections.abc import Collection

from trimtab.core.actions.merging import ProposedMerge, propose_merge
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import Skill
from trimtab.core.skills.groups import Group
from trimtab.core.skills.merge import Layout


class MergeSheet:
    """Choices about one group. An edit belongs to the arrangement that it was made in, and returns with it."""

    def __init__(self, workspace: Workspace, group: Group) -> None:
        self._workspace = workspace
        self.group = group  # replaced as the home changes
        self.layout = Layout.AUTO
        self.left_out: frozenset[str] = frozenset()
        self._survivor: str | None = None
        self._edits: dict[object, dict[str, str]] = {}

    @property
    def survivor(self) -> Skill:
        taking_part = [skill for skill in self.group.skills if skill.key not in self.left_out]
        return next(
            (skill for skill in taking_part if skill.key == self._survivor and skill.changeable),
            taking_part[0],
        )

    @property
    def absorbed(self) -> list[Skill]:
        out = {*self.left_out, self.survivor.key}
        return [
            skill for skill in self.group.skills if skill.key not in out and skill.changeable and not skill.anchored
        ]

    @property
    def edits(self) -> dict[str, str]:
        return self._edits.setdefault((self.survivor.key, self.left_out, self.layout), {})

    def propose(self) -> ProposedMerge:
        if not self.absorbed:
            held = [f"{skill.name} is {skill.protected}" for skill in self.group.skills if skill.protected]
            raise Refused(f"These cannot be merged: {'; '.join(held) or 'no folder of theirs may be moved'}.")
        return propose_merge(self._workspace, self.survivor, self.absorbed, self.layout, dict(self.edits))

    def next_survivor(self) -> None:
        able = [skill.key for skill in self.group.skills if skill.changeable and skill.key not in self.left_out]
        if len(able) < 2:
            raise Refused("No other skill in this group may be changed, so no other can survive.")
        self._survivor = able[(able.index(self.survivor.key) + 1) % len(able)]

    def next_layout(self) -> None:
        layouts = list(Layout)
        self.layout = layouts[(layouts.index(self.layout) + 1) % len(layouts)]

    def take_part(self, keys: Collection[str]) -> None:
        if len(keys) < 2:
            raise Refused("A merge needs at least two skills.")
        self.left_out = self.group.key - set(keys)
