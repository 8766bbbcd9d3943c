"""A merge that the operator is adjusting."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec import Struct

from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.merges.groups import Group
from trimtab.core.merges.planner import Layout, MergeChoices
from trimtab.core.merges.proposal import ProposedMerge, propose_merge
from trimtab.core.workspace import Workspace

if TYPE_CHECKING:  # it brings the trim rules, which listing skills has no use for
    from trimtab.core.merges.model_advice import MergeAdvice


class _Edit(Struct, frozen=True):
    sources: object = None  # what the skills were when it was made
    text: str | None = None
    reworded: bool = False  # it is the model's text, or was made from that


class MergeSheet:
    """Choices about one group. An edit belongs to the arrangement that it was made in, and returns with it."""

    def __init__(self, workspace: Workspace, group: Group) -> None:
        self._workspace = workspace
        self.group = group  # replaced as the home changes
        self.layout = Layout.AUTO
        self.description: str | None = None
        self.left_out: frozenset[str] = frozenset()
        self._survivor: str | None = None
        self._displaced: tuple[Layout, dict[object, _Edit]] = (Layout.AUTO, {})
        self._advice: dict[object, MergeAdvice] = {}
        self._edits: dict[object, _Edit] = {}

    @property
    def survivor(self) -> Skill:
        taking_part = [skill for skill in self.group.skills if skill.key not in self.left_out]
        chosen = (skill for skill in taking_part if skill.key == self._survivor and skill.changeable)
        return next(chosen, taking_part[0])

    @property
    def absorbed(self) -> list[Skill]:
        excluded = {*self.left_out, self.survivor.key}
        others = (skill for skill in self.group.skills if skill.key not in excluded)
        return [skill for skill in others if skill.changeable and not skill.anchored]

    @property
    def edited(self) -> bool:
        return self._arrangement in self._edits

    @property
    def _arrangement(self) -> object:
        return self.survivor.key, self.left_out, self.layout

    @property
    def advice(self) -> "MergeAdvice | None":
        return self._advice.get((self.survivor.key, self.left_out))

    @property
    def follows_advice(self) -> bool:
        written = self.advice and self.advice.written
        return bool(written and self._edits.get(self._arrangement, _Edit()).text == written.merge.text)

    def advise(self, advice: "MergeAdvice") -> None:
        """The model's text is used only if nothing about it is in doubt, and never over the operator's own."""
        self._advice[self.survivor.key, self.left_out] = advice
        if advice.sound and not self.edited:
            self.toggle_advice()

    def has_text_from_model(self, snapshot: Snapshot) -> bool:
        """Whether the model wrote a text for the skills as they are now. Raises Refused if they may not be merged."""
        current = _source_digests(self.propose(snapshot, for_editing=True))
        return bool(self.advice and self.advice.written and _source_digests(self.advice.written) == current)

    def toggle_advice(self) -> None:
        """Switch between the model's text and what was there before."""
        if self.follows_advice:
            del self._edits[self._arrangement]
            self.layout, self._edits = self._displaced[0], self._edits | self._displaced[1]
        elif self.advice and (written := self.advice.written):
            layout, self.layout = self.layout, Layout.INLINE
            self._displaced = layout, {key: edit for key, edit in self._edits.items() if key == self._arrangement}
            self.edit(written.merge.text, written)

    def edit(self, text: str, of: ProposedMerge) -> None:
        """Take the operator's own SKILL.md, made from the one in `of`. An empty text drops the edit."""
        self._edits.pop(self._arrangement, None)
        self.description = None  # the text has its own
        if text.strip():
            self._edits[self._arrangement] = _Edit(_source_digests(of), text, of.merge.intent.rewritten)

    def propose(self, snapshot: Snapshot, for_editing: bool = False) -> ProposedMerge:
        """An edit that was made before a skill changed can only be edited again: it would undo that change."""
        if not self.absorbed:
            held = [f"{skill.name} is {skill.locked}" for skill in self.group.skills if skill.locked]
            raise Refused(f"These cannot be merged: {'; '.join(held) or 'no folder of theirs may be moved'}.")
        edit = self._edits.get(self._arrangement, _Edit())
        choices = MergeChoices(self.layout, self.description, edit.text, edit.reworded)
        proposed = propose_merge(self._workspace, snapshot, self.survivor, self.absorbed, choices)
        if edit.text and edit.sources != _source_digests(proposed) and not for_editing:
            raise Outdated(
                "A skill has changed since you edited this merge. Edit it again (e) and keep it to see what it "
                "now lacks, or empty it to start afresh."
            )
        return proposed

    def next_survivor(self) -> None:
        candidates = [skill.key for skill in self.group.skills if skill.changeable and skill.key not in self.left_out]
        if len(candidates) < 2:
            raise Refused("No other skill in this group may be changed, so this one has to be the one that stays.")
        self._survivor = candidates[(candidates.index(self.survivor.key) + 1) % len(candidates)]

    def next_layout(self) -> None:
        layouts = list(Layout)
        self.layout = layouts[(layouts.index(self.layout) + 1) % len(layouts)]

    def take_part(self, keys: Collection[str]) -> None:
        if len(keys) < 2:
            raise Refused("A merge needs at least two skills.")
        self.left_out = self.group.key - set(keys)


def _source_digests(proposed: ProposedMerge) -> object:
    intent = proposed.merge.intent
    return [ref.digest for ref in (intent.survivor, *intent.absorbed)]
