"""Screen 3: the catalog, and what can be done to a skill."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need
from trimtab.core.changes import proposal_store
from trimtab.core.changes.gate.preconditions import check_changeable
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.drift import SENT, advise_drift
from trimtab.core.curator.lifecycle import propose_adoption, propose_archive, propose_deletion, propose_pins
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Origin, Skill
from trimtab.core.llm.model import Model
from trimtab.core.skills.catalog_view import CatalogView, SkillOrder
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.render.skills import catalog_cells, skill_detail
from trimtab.render.text import safe
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.drafts import Drafts
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column


class SkillsPane(ListPane[Skill]):
    TITLE = "Skills"
    HELP = (
        "Every skill, archived ones last. LRU 1 is the live skill that has been idle longest. “No data” means that "
        "the agent has no record of it, which is not the same as unused, and ~ marks a last use found in its "
        "transcripts. Next is what the curator will do if nothing "
        "uses it; with a ! only the agent's own curator would, and a pin stops that.\n\n"
        "The filter takes several words: a state, an origin, “pinned”, or part of a name, path or description.\n\n"
        "“Model sees” is the line in the index, which is all that the model knows of a skill until it loads it.\n\n"
        "Pin, adopt, archive, restore and delete act on the marked skills, or else on the one under the cursor."
    )
    EMPTY = "This home has no skills yet. Press n to write one."
    COLUMNS = (
        Column("Name", "x" * 30, grows=True),
        Column("State", "archived"),
        Column("Origin", "external", optional=True),
        Column("Pin"),
        Column("LRU", "5000", right=True),
        Column("Last active", "~100 days ago"),
        Column("Next", "archive 90d!"),
        Column("Uses", right=True, optional=True),
        Column("Chars", "100,000", right=True, optional=True),
        Column("Views", right=True, optional=True),
        Column("Patches", right=True, optional=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("s", "sort", "Sort"),
        Binding("space", "mark", "Mark", tooltip="Mark or unmark this skill"),
        Binding("asterisk", "mark_all", "Mark all that are listed, or none", show=False),
        Binding("p", "pin", "Pin", tooltip="Pin or unpin"),
        Binding("o", "adopt", "Adopt: let a hand-written skill age", show=False),
        Binding("a", "archive", "Archive", show=False),
        Binding("r", "restore", "Restore from the archive", show=False),
        Binding("e", "edit(False)", "Edit", tooltip="Edit SKILL.md here"),
        Binding("E", "edit(True)", "Edit SKILL.md in $EDITOR", show=False),
        Binding("n", "create(False)", "New", tooltip="Write a new skill here"),
        Binding("N", "create(True)", "Write a new skill in $EDITOR", show=False),
        Binding("d", "delete", "Delete", show=False),
        Binding("i", "improve", "Ask the model whether it has drifted", show=False),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._order, self._listing = SkillOrder.NAME, CatalogView(())
        self._marked: set[str] = set()
        self._drafts = Drafts(self)

    def rows(self, survey: Survey) -> Sequence[Skill]:
        if self._marked:
            self._marked &= {skill.key for skill in survey.snapshot.skills}
        return survey.snapshot.skills

    def filtered(self, rows: Sequence[Skill], query: str) -> Sequence[Skill]:
        if self._listing.skills is not rows:
            self._listing = CatalogView(rows)
        return self._listing.arranged(query, self._order)

    def cells(self, row: Skill) -> Sequence[Text | str]:
        name, *rest = catalog_cells(row, self.snapshot.taken)
        mark = safe("✓ " if row.key in self._marked else "", "accent")
        return [mark + name + safe("  draft" if row.path in self._drafts.texts else "", "accent"), *rest]

    def key(self, row: Skill) -> Hashable:
        return row.key

    def caption(self) -> str:
        hidden = len(self._marked - {skill.key for skill in self.list.rows}) if self._marked else 0
        marks = (f" · {len(self._marked):,} marked" if self._marked else "") + (
            f", {hidden:,} hidden by the filter" if hidden else ""
        )
        return f"Skills · sorted by {self._order}{marks}"

    def describe(self, row: Skill, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return f"{row.name} · {row.origin}", lambda: skill_detail(row, survey.snapshot, self.feed.reveal)

    def hints(self, row: Skill) -> str:
        if not row.live:
            return "r: restore · d: delete"
        adopt = "o: adopt · " if row.origin is Origin.MANUAL else ""
        return f"{adopt}a: archive · d: delete · E: $EDITOR" if row.origin.owned else ""

    def attend(self, need: Need) -> None:
        self.set_filter(need.focus if isinstance(need.focus, str) else "")

    def applied(self) -> None:
        self._marked.clear()

    def has_choices(self) -> bool:
        return bool(self._drafts.texts)

    def action_improve(self) -> None:
        workspace, snapshot, chosen = self.feed.workspace, self.snapshot, self._chosen()
        if not any(skill.changeable for skill in chosen):
            check_changeable(chosen[0])

        def work(model: Model) -> list[Proposal]:
            patches = list(advise_drift(workspace, snapshot, chosen, model))
            for patch in () if workspace.read_only else patches:
                proposal_store.save(workspace, patch)
            return patches

        def take(patches: list[Proposal]) -> str:
            if len(patches) == 1:
                self.post_message(self.Approve(patches[0]))
            where = "not saved, since this is read-only" if workspace.read_only else "in the Inbox (5)"
            return f"{count(len(patches), 'patch', 'patches')}, {where}." if patches else "No patch is proposed."

        consult(self, self.feed, snapshot, SENT, work, take)

    def action_sort(self) -> None:
        orders = list(SkillOrder)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.redraw()
        self.list.go_to(0)

    def action_mark(self) -> None:
        self._marked ^= {self.selected().key}
        self.redraw()
        self.list.action_step(1)

    def action_mark_all(self) -> None:
        self._marked = set() if self._marked else {skill.key for skill in self.list.rows}
        self.redraw()

    async def action_pin(self) -> None:
        chosen = self._chosen()
        await self.offer(
            partial(propose_pins, self.feed.workspace, self.snapshot, chosen, not all(s.pinned for s in chosen))
        )

    async def action_adopt(self) -> None:
        adoption = partial(propose_adoption, self.feed.workspace, self.snapshot, self._chosen())
        await self.offer(adoption, "Only a hand-written skill needs adopting.")

    async def action_archive(self) -> None:
        await self.offer(partial(propose_archive, self.feed.workspace, self.snapshot, self._chosen()))

    async def action_restore(self) -> None:
        chosen, snapshot = self._chosen(), self.snapshot
        await self.offer(lambda: Archive(self.feed.workspace, snapshot).propose_restore(chosen))

    async def action_delete(self) -> None:
        await self.offer(partial(propose_deletion, self.feed.workspace, self.snapshot, self._chosen()))

    def action_edit(self, outside: bool) -> None:
        self._drafts.edit(self.selected(), outside)

    def action_create(self, outside: bool) -> None:
        near = self.list.current
        is_in_own_root = near and near.live and near.origin.owned and not near.found_in.prefix
        self._drafts.create(near.path.rpartition("/")[0] if near and is_in_own_root else "", outside)

    def _chosen(self) -> list[Skill]:
        return [skill for skill in self.snapshot.skills if skill.key in self._marked] or [self.selected()]
