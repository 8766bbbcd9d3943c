"""The catalog, and what can be done to a skill."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import groupby
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.changes import proposal_store
from trimtab.core.changes.gate.preconditions import check_changeable
from trimtab.core.curator.archive import Archive
from trimtab.core.curator.drift import SENT, advise_drift
from trimtab.core.curator.lifecycle import propose_adoption, propose_archive, propose_deletion, propose_pins
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import LONG_SKILL_CHARS, Skill, State
from trimtab.core.index.switches import propose_switch
from trimtab.core.llm.model import Model
from trimtab.core.skills.catalog_view import CatalogView, SkillOrder, category_of
from trimtab.core.splits.proposal import propose_split
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.render.skills import USAGE_COLUMNS, catalog_cells, skill_detail
from trimtab.render.text import line, safe
from trimtab.tui.copying import copy_skills
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.screens.skills.drafts import Drafts
from trimtab.tui.screens.skills.tuning import Tuning
from trimtab.tui.widgets.row_list import Column

_CATEGORY = Column("Category", "x" * 16)
_COLUMNS = (
    Column("Description", "x" * 24, grows=True),
    Column("State", "archived"),
    Column("Pin"),
    Column("LRU", "5000", right=True),
    Column("Last active", "~100 days ago", optional=True),
    Column("Next", "archive 90d!", optional=True),
    Column("Origin", "external", optional=True),
    Column("Uses", right=True, optional=True),
    Column("Chars", "100,000", right=True, optional=True),
)


class CatalogPane(ListPane[Skill]):
    TITLE = "Catalog"
    TOPIC = Topic.SKILLS
    HELP = (
        "Every skill, archived ones last. LRU means least recently used: 1 has been idle longest. A hidden skill is "
        "installed, but the model is not told of it. “No data” means that "
        "the agent has no record of it, which is not the same as unused, and ~ marks a last use found in its "
        "transcripts. Next is what the curator will do if nothing "
        "uses it; with a ! only the agent's own curator would, and a pin stops that.\n\n"
        "The filter takes several words: a state, an origin, “pinned”, or part of a name, path or description. "
        "With text: in front, a word is looked for inside the skills.\n\n"
        "“Model sees” is the line in the index, which is all that the model knows of a skill until it loads it.\n\n"
        "Most keys act on the marked skills, or else on the one under the cursor. A merge and an umbrella need marks."
    )
    EMPTY = "This home has no skills yet. Press n to write one."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", priority=True),
        Binding("s", "sort", "Sort"),
        Binding("space", "mark", "Mark", tooltip="Mark or unmark this skill"),
        Binding("asterisk", "mark_all", "Mark all that are listed, or none", show=False),
        Binding("g", "group", "Group by category, or stop", show=False),
        Binding("p", "pin", "Pin", tooltip="Pin or unpin"),
        Binding("x", "switch", "Disable or enable", show=False),
        Binding("D", "describe", "Edit the description; of marked skills, ask the model", show=False),
        Binding("C", "copy", "Copy to…", tooltip="Copy to other profiles"),
        Binding("m", "merge", "Merge the marked skills", show=False),
        Binding("U", "umbrella", "Combine the marked skills into one, an umbrella", show=False),
        Binding("S", "split", "Split a long skill", show=False),
        Binding("o", "adopt", "Let the curator archive this hand-written skill once it is idle (adopt)", show=False),
        Binding("a", "archive", "Archive", show=False),
        Binding("r", "restore", "Restore from the archive", show=False),
        Binding("e", "edit(False)", "Edit", tooltip="Edit SKILL.md here"),
        Binding("E", "edit(True)", "Edit SKILL.md in $EDITOR", show=False),
        Binding("n", "create(False)", "Write a new skill here", show=False),
        Binding("N", "create(True)", "Write a new skill in $EDITOR", show=False),
        Binding("d", "delete", "Delete", show=False),
        Binding("i", "improve", "Ask the model whether it is out of date", show=False),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._order, self._listing = SkillOrder.NAME, CatalogView(())
        self._marked: set[str] = set()
        self._drafts, self._tuning = Drafts(self), Tuning(self)
        self._headings: dict[str, str] = {}  # by the first skill of each category, while they are grouped

    def columns(self) -> Sequence[Column]:
        name = Column("Name", "x" * min(self._listing.longest_name + 2, 22 if self.app.size.width < 160 else 30))
        rest = (column for column in _COLUMNS if self.snapshot.has_usage or column.title not in USAGE_COLUMNS)
        return [*([_CATEGORY] if self._order is SkillOrder.CATEGORY else []), name, *rest]

    def rows(self, survey: Survey) -> Sequence[Skill]:
        if self._marked:
            self._marked &= {skill.key for skill in survey.snapshot.skills}
        if self._listing.skills is not survey.snapshot.skills:
            self._listing = CatalogView(survey.snapshot.skills)
        return survey.snapshot.skills

    def filtered(self, rows: Sequence[Skill], query: str) -> Sequence[Skill]:
        skills = self._listing.arranged(query, self._order)
        runs = groupby(skills, category_of) if self._order is SkillOrder.CATEGORY else ()
        self._headings = {next(run).key: category for category, run in runs}
        return skills

    def cells(self, row: Skill) -> Sequence[Text | str]:
        cells = catalog_cells(row, self.snapshot.taken, self._listing.found_inside(row, self.filter.value))
        cells["Name"] = safe("✓ " if row.key in self._marked else "", "accent") + cells["Name"]
        cells["Description"] = (
            safe("draft  " if row.path in self._drafts.texts else "", "accent") + cells["Description"]
        )
        cells["Category"] = line(self._headings.get(row.key, ""), "accent")
        return [cells[column.title] for column in self.list.columns]

    def key(self, row: Skill) -> Hashable:
        return row.key

    def caption(self) -> str:
        hidden = len(self._marked - {skill.key for skill in self.list.rows}) if self._marked else 0
        marks = (f" · {len(self._marked):,} marked" if self._marked else "") + (
            f", {hidden:,} hidden by the filter" if hidden else ""
        )
        usage = "" if self.snapshot.has_usage or not self.snapshot.skills else " · this home has no usage data"
        return f"Skills · sorted by {self._order}{marks}{usage}"

    def describe(self, row: Skill, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        return f"{row.name} · {row.origin}", lambda: skill_detail(row, survey.snapshot, self.feed.reveal)

    def hints(self, row: Skill) -> str:
        if not row.live:
            return "r: restore · d: delete"
        if len(self._marked) > 1:
            return "m: merge · U: umbrella · x: disable · D: describe"
        switch = "x: enable" if row.state is State.DISABLED else "x: disable"
        split = "S: split · " if row.file.chars >= LONG_SKILL_CHARS else ""
        return f"D: describe · {split}{switch} · a: archive" if row.origin.owned else switch

    def attend(self, need: Need) -> None:
        self.set_filter(need.focus if isinstance(need.focus, str) else "")

    def applied(self) -> None:
        self._marked.clear()

    def has_choices(self) -> bool:
        return bool(self._drafts.texts or self._tuning.drafts)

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

    def action_group(self) -> None:
        self._order = SkillOrder.NAME if self._order is SkillOrder.CATEGORY else SkillOrder.CATEGORY
        self.redraw()

    def action_describe(self) -> None:
        if self._marked:
            self._tuning.ask_for_descriptions(self._chosen())
        else:
            self._tuning.edit_description(self.selected())

    async def action_switch(self) -> None:
        chosen = self._chosen()
        enable = all(skill.state is State.DISABLED for skill in chosen)
        await self.offer(partial(propose_switch, self.feed.workspace, self.snapshot, chosen, enable))

    def action_copy(self) -> None:
        copy_skills(self, self._chosen())

    def action_merge(self) -> None:
        self.feed.marked_to_merge = frozenset(skill.key for skill in self._several("A merge"))
        self._marked.clear()
        self.redraw()
        self.post_message(self.Jump(Need(False, "", Topic.MERGES)))

    def action_umbrella(self) -> None:
        self._tuning.name_umbrella(self._several("An umbrella"))

    async def action_split(self) -> None:
        split = partial(propose_split, self.feed.workspace, self.snapshot, self._chosen())
        await self.offer(split, f"Only a skill of {LONG_SKILL_CHARS:,} characters or more needs splitting.")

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
        await self.offer(adoption, "That is only for hand-written skills, which are otherwise kept.")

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

    def _several(self, change: str) -> list[Skill]:
        chosen = [skill for skill in self._chosen() if skill.live]
        if len(chosen) < 2:
            raise Refused(f"{change} needs at least two live skills. Mark them with Space.")
        return chosen
