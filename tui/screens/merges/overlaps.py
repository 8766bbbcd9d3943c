"""Skills that do the same job, and the merge that each group would get."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import combinations
from typing import ClassVar

from rich.console import Group as Stack
from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.changes.apply import preview
from trimtab.core.changes.decisions import keep_apart
from trimtab.core.domain.errors import Refused
from trimtab.core.merges.groups import Group, marked_group
from trimtab.core.merges.model_advice import SENT, MergeAdvice, advise_merge
from trimtab.core.merges.operator_choices import MergeSheet
from trimtab.core.safety.secrets import mask
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.survey import Survey
from trimtab.core.text.files import plain
from trimtab.render.diffs import Folding
from trimtab.render.merges import advice_view, ledger_totals, ledger_view, merged_document, roles
from trimtab.render.previews import preview_view
from trimtab.render.text import facts, line, safe
from trimtab.tui.dialogs.choices import ChooseSeveral, Confirm
from trimtab.tui.dialogs.description import DescriptionEditor
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column

_CONFLICTS = 2  # above the diff
_TITLES = {"diff": "Merge into", "ledger": "Details of the merge into", "document": "The merged"}


class OverlapsPane(ListPane[Group]):
    TITLE = "Overlaps"
    TOPIC = Topic.MERGES
    HELP = (
        "Each row is a group of skills that seem to do one job. The first one stays, and takes in the others' text, "
        "files and usage history. The others are archived, not deleted.\n\n"
        "What they share appears once. A little text of their own goes into the skill, and a lot goes to a linked file "
        "in references/; l switches. g shows the details: what becomes of each skill, and where every line goes.\n\n"
        "Cron jobs, other skills and memory entries that name an archived skill are pointed at the one that stays. "
        "Pinned, shared and read-only skills are never changed, merged away or sent to the model (i)."
    )
    EMPTY = "No skills look like duplicates. To merge some anyway, mark them in Skills (3) and press m."
    COLUMNS = (Column("Score", right=True), Column("Stays ← merged into it", grows=True))
    CAPTION = "Overlapping skills"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "survivor", "Swap", tooltip="Let the next skill be the one that stays"),
        Binding("l", "layout", "Put unique text inline or in a reference file", show=False),
        Binding("m", "members", "Pick", tooltip="Choose which skills take part"),
        Binding("e", "edit", "Edit", tooltip="Edit the merged SKILL.md"),
        Binding("i", "improve", "Model", tooltip="Ask the model; after that, switch between its text and the rules'"),
        Binding("D", "describe", "Edit the merged description", show=False),
        Binding("r", "view('document')", "Switch between the diff and the result as a document", show=False),
        Binding("g", "view('ledger')", "Switch between the diff and the details", show=False),
        Binding("n", "apart", "Keep apart", tooltip="Remember that these are not duplicates"),
        Binding("a", "apply", "Apply…"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._sheets: dict[frozenset[str], MergeSheet] = {}
        self._view = "diff"

    def hints(self, row: Group) -> str:
        return "r: read · D: describe · l: layout · g: details"

    def empty(self) -> str:
        return f"Comparing the skills… {self.feed.searched}%" if self.feed.groups is None else self.EMPTY

    def rows(self, survey: Survey) -> Sequence[Group]:
        marked = marked_group(survey.snapshot.skills, self.feed.marked_to_merge)
        found = [group for group in self.feed.groups or () if not marked or group.key != marked.key]
        return [marked, *found] if marked else found

    def attend(self, need: Need) -> None:
        self.set_filter("")
        self.list.go_to(0)

    def cells(self, row: Group) -> Sequence[Text | str]:
        sheet = self._sheet(row)
        others = sheet.absorbed or [skill for skill in row.skills if skill is not sheet.survivor]
        note = safe("" if sheet.absorbed else "  (cannot merge)", "warn") + safe(
            "  (model)" if sheet.follows_advice else ("  (edited)" if sheet.edited else ""), "accent"
        )
        absorbed = line(", ".join(skill.name for skill in others))
        return [
            f"{row.score:.2f}" if row.score else "yours",
            line(sheet.survivor.name, "strong") + note + safe(" ← ", "muted") + absorbed,
        ]

    def key(self, row: Group) -> Hashable:
        return row.key

    def describe(self, row: Group, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        sheet, workspace, reveal, view = self._sheet(row), self.feed.workspace, self.feed.reveal, self._view
        absorbed = ", ".join(skill.name for skill in sheet.absorbed)

        def build() -> RenderableType:
            why: list[tuple[str, Text | str]] = [("Why", row.pairs[0].reason), *roles(sheet, survey.snapshot.taken)]
            try:
                proposed = sheet.propose(survey.snapshot)
            except Refused as error:
                return Stack(facts(*why), Text(), safe(str(error), "warn"))
            merge = proposed.merge
            if view == "document":
                return merged_document(merge, reveal)
            seen = workspace.host.index_view(mask(parse_skill(merge.text).description))
            layouts = ", ".join(f"{path.rpartition('/')[2]} {layout}" for path, layout in merge.layouts.items())
            clashes = [*map(str, merge.clashes), *(sheet.advice.disagreements if sheet.advice else ())]
            warnings = [("Conflict", safe(clash, "warn")) for clash in clashes]
            lines = ("Lines", ledger_totals(merge))
            if view == "diff":
                shown = preview(workspace, proposed.proposal, survey.snapshot)
                more = (
                    safe(f"and {len(warnings) - _CONFLICTS:,} more: press g", "warn") if warnings[_CONFLICTS:] else None
                )
                advice = ("Model", advice_view(sheet) if sheet.advice else None)
                brief = facts(why[0], advice, lines, *warnings[:_CONFLICTS], ("", more))
                return Stack(
                    brief, Text(), preview_view(shown, reveal, folding=Folding(workspace.host.files.is_usage_record))
                )
            summary = facts(
                *why,
                ("Model", advice_view(sheet)),
                ("Layout", f"{sheet.layout}: {layouts}"),
                ("Model sees", f"{sheet.survivor.name}: {seen}"),
                lines,
                *warnings,
                *(("Note", note) for note in merge.notes),
            )
            return Stack(summary, Text(), ledger_view(merge))

        if not absorbed:
            return "These overlap, but cannot be merged", build
        return f"{_TITLES[view]} {sheet.survivor.name}" + (f": {absorbed}" if view == "diff" else ""), build

    def has_choices(self) -> bool:
        return any(self._sheet(group).edited for group in (*self.list.rows, *(self.feed.groups or ())))

    def action_survivor(self) -> None:
        self._sheet(self.selected()).next_survivor()
        self.redraw()

    def action_layout(self) -> None:
        self._sheet(self.selected()).next_layout()
        self.redraw()

    def action_view(self, view: str) -> None:
        self._view = "diff" if view == self._view else view
        self.redraw()
        if self._view == "document" and self.list.current:
            self.on_row_list_opened()

    async def action_describe(self) -> None:
        sheet = self._sheet(self.selected())
        proposed = await self.feed.off_thread(lambda: sheet.propose(self.snapshot))

        def keep(text: str) -> None:
            sheet.description = text or None
            self.redraw()

        start = parse_skill(proposed.merge.text).description
        staying = [skill for skill in self.snapshot.listed if skill not in sheet.absorbed]
        self.app.push_screen(DescriptionEditor(self.feed, staying, sheet.survivor.name, start, keep))

    def action_improve(self) -> None:
        sheet, snapshot = self._sheet(self.selected()), self.snapshot
        if sheet.has_text_from_model(snapshot):
            sheet.toggle_advice()
            self.redraw()
            return

        def take(advice: MergeAdvice | None) -> str:
            if advice:
                sheet.advise(advice)
                self.redraw()
            return advice.verdict if advice else "The merge stands as it was."

        work = partial(advise_merge, self.feed.workspace, snapshot, sheet.survivor, sheet.absorbed)
        consult(self, self.feed, snapshot, SENT, work, take)

    def action_members(self) -> None:
        sheet = self._sheet(self.selected())

        def keep(keys: list[str]) -> None:
            sheet.take_part(keys)
            self.redraw()

        options = [(skill.path, skill.key, skill.key not in sheet.left_out) for skill in sheet.group.skills]
        self.app.push_screen(ChooseSeveral("Which skills take part?", options, keep))

    async def action_edit(self) -> None:
        sheet = self._sheet(self.selected())
        proposed = await self.feed.off_thread(lambda: sheet.propose(self.snapshot, for_editing=True))

        def keep(text: str) -> None:
            sheet.edit(text, proposed)
            self.redraw()

        title = f"The merged SKILL.md of {sheet.survivor.name}"
        self.app.push_screen(Editor(title, plain(proposed.merge.text), self.feed.reveal, keep))

    def action_apart(self) -> None:
        """With some skills left out, it is those that are not duplicates of the rest."""
        sheet = self._sheet(self.selected())
        left_out, every = sheet.left_out, combinations(sheet.group.skills, 2)
        pairs = [(a, b) for a, b in every if not left_out or (a.key in left_out) != (b.key in left_out)]

        def keep() -> None:
            keep_apart(self.feed.workspace, [(a.path, b.path) for a, b in pairs])
            self.feed.reload()

        listing = "\n".join(f"{a.name} and {b.name}" for a, b in pairs)
        question = (
            f"{listing}\n\nwill not be suggested together again. `trimtab skills distinct --forget` takes that back."
        )
        self.app.push_screen(Confirm("Not duplicates?", question, "Remember", keep))

    async def action_apply(self) -> None:
        sheet = self._sheet(self.selected())
        proposed = await self.feed.off_thread(lambda: sheet.propose(self.snapshot))
        self.post_message(self.Approve(proposed.proposal))

    def _sheet(self, group: Group) -> MergeSheet:
        sheet = self._sheets.setdefault(group.key, MergeSheet(self.feed.workspace, group))
        sheet.group = group
        return sheet
