"""Screen 2: a verdict for every memory entry."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.actions.gate.ruling import rule_on
from trimtab.core.actions.outlook import Outlook, outlook
from trimtab.core.actions.record.events import age_key
from trimtab.core.actions.saving import propose_addition, route_in
from trimtab.core.attention import Need, Survey
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, EntryIntent, KeepEntry, MoveEntry, Verdict, left_behind
from trimtab.core.domain.memory import Entry, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.memory.routing import Home
from trimtab.core.text.words import count
from trimtab.core.trim.model_edits import SENT, advise_trim
from trimtab.core.trim.proposal import shortfall
from trimtab.core.trim.sheet import NeedsWording, TrimSheet, subject_of
from trimtab.render.capacity import BeforeAndAfter
from trimtab.render.items import action, effect, item_detail, target_of
from trimtab.render.record import age_words
from trimtab.render.text import line, safe, signed
from trimtab.tui.consulting import consult
from trimtab.tui.dialogs.destination import ChooseDestination
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.row_list import Column
from trimtab.tui.widgets.toned import Readout

_VERDICT = Binding.Group("Verdict", compact=True)
_COLUMNS = (
    Column("", "✓"),
    Column("Verdict"),
    Column("Chars", "−1,000", right=True),
    Column("File", "memory"),
    Column("Entry", "x" * 44, grows=True),
    Column("Kind", "skill-inventory", optional=True),
)


class Trim(ListPane[Item]):
    TITLE = "Trim"
    HELP = (
        "Every entry has a verdict. KEEP leaves it. TRIM shortens it. MOVE sends it to a skill, the memory bank or "
        "the user's file. REMOVE takes it out; History can bring it back.\n\n"
        "A ✓ marks what will be applied. Space leaves an item out this time. Choosing another verdict is "
        "remembered, and the old one is not proposed again for that text.\n\n"
        "i asks the model. What it would cut on its word alone is left out until you include it.\n\n"
        "Nothing is written until you press a, read the diff and say yes."
    )
    EMPTY = "There are no entries yet. They appear here as the agent saves them. Press n to add one."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_item", "Include", tooltip="Include the item or leave it out"),
        Binding("K", "verdict('KEEP')", "Keep", group=_VERDICT),
        Binding("T", "verdict('TRIM')", "Trim", group=_VERDICT),
        Binding("M", "verdict('MOVE')", "Move", group=_VERDICT),
        Binding("R", "verdict('REMOVE')", "Remove", group=_VERDICT),
        Binding("e", "edit", "Edit", tooltip="Edit the wording"),
        Binding("d", "destination", "Choose where the entry moves to", show=False),
        Binding("i", "improve", "Model", tooltip="Ask the model for its verdicts and wordings"),
        Binding("n", "add", "Add an entry, through the save gate", show=False),
        Binding("a", "apply", "Apply…"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.bars = Readout(id="bars")
        self._sheet: TrimSheet | None = None
        self._outlook = Outlook({}, {})
        self._unsaved = self._warned_of = ""

    def compose(self) -> ComposeResult:
        yield self.bars
        yield from super().compose()

    def columns(self) -> Sequence[Column]:
        return _COLUMNS

    def rows(self, survey: Survey) -> Sequence[Item]:
        self._sheet = self._sheet or TrimSheet(self.feed.workspace, survey.snapshot, survey.trim)
        self._sheet.follow(survey.snapshot, survey.trim)
        items, files = self._sheet.items, survey.snapshot.memory
        self._outlook = outlook(self.feed.workspace.host, survey.snapshot, items)
        sizes = list(self._outlook.sizes.values())
        remarks = [f"{file.name}: {note}" for file in files if (note := file.problem or file.misreading)]
        remarks += [
            f"Only the agent may change {file.name}. Press a for the text to give it." for file in files if file.frozen
        ]
        remarks += [
            f"The model never sees {file.unseen_words} of {file.name}, marked ✂." for file in files if file.unseen
        ]
        remarks += filter(None, map(shortfall, sizes))
        self.bars.display = bool(files)
        self.bars.show(Group(BeforeAndAfter(sizes), *(safe(remark, "warn") for remark in remarks)))
        return sorted(items, key=lambda item: isinstance(item.intent, EntryIntent))  # repairs first

    def cells(self, row: Item) -> Sequence[Text | str]:
        intent, target = row.intent, target_of(row)
        text = (
            intent.entry.text
            if isinstance(intent, EntryIntent)
            else "Rewrite the layout so that the agent reads these entries"
        )
        mark = safe("✓", "good") if row.acts else "" if isinstance(intent, KeepEntry) else safe("–", "muted")
        delta = safe(signed(self._outlook.deltas[row.n].get(target, 0)), "" if row.acts else "muted")
        kind = safe(row.kind, "warn" if row.kind == "conflict" else "muted")
        return [
            mark,
            action(row),
            delta,
            safe(target.value, "muted"),
            safe("✂ " * self.snapshot.file(target).hides(text), "bad") + line(text, reveal=self.feed.reveal),
            kind,
        ]

    def key(self, row: Item) -> Hashable:
        return subject_of(row)

    def empty(self) -> str:
        return self.EMPTY if self.snapshot.memory else "This kind of home has no memory. Press 3 for its skills."

    def caption(self) -> str:
        acting = sum(item.acts for item in self._sheet.items) if self._sheet else 0
        return f"Entries · {acting} to apply" if acting else "Entries · nothing to apply"

    def describe(self, row: Item, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        snapshot, deltas, reveal = survey.snapshot, self._outlook.deltas[row.n], self.feed.reveal

        def build() -> RenderableType:
            ruling = rule_on([row] if row.acts else [], snapshot, self.feed.workspace.host)
            refusals = [safe(f"✗ Cannot apply: {one.message}", "bad") for one in ruling.objections if one.n]
            warnings = [safe(f"! {warning}", "warn") for warning in ruling.warnings]
            return Group(*refusals, *warnings, item_detail(row, snapshot, deltas, reveal))

        left_out = "" if row.selected else " · left out"
        age = survey.record.ages.get(age_key(row.intent.entry.text)) if isinstance(row.intent, EntryIntent) else None
        old = f" · {words}" if (words := age_words(age, snapshot.taken)) != "unknown" else ""
        return f"{row.n}. {action(row)} · {row.kind} · {effect(row, deltas, snapshot)}{old}{left_out}", build

    def attend(self, need: Need) -> None:
        self.set_filter("")
        if isinstance(need.focus, Item):
            subjects = [subject_of(item) for item in self.list.rows]
            self.list.go_to(subjects.index(subject) if (subject := subject_of(need.focus)) in subjects else 0)

    def has_choices(self) -> bool:
        return self._sheet is not None and self._sheet.has_choices

    def action_toggle_item(self) -> None:
        if isinstance((item := self.selected()).intent, KeepEntry):
            raise Refused("KEEP changes nothing, so there is nothing to leave out. T, M or R gives it another verdict.")
        with self._changing() as sheet:
            sheet.toggle(item)

    def action_verdict(self, verdict: str) -> None:
        try:
            with self._changing() as sheet:
                sheet.set_verdict(self.selected(), Verdict(verdict))
        except NeedsWording:
            self.action_edit()

    def action_edit(self) -> None:
        item, intent = self._selected_entry()
        pointer = isinstance(intent, MoveEntry) and intent.pointer is not None

        def keep(text: str) -> None:
            with self._changing() as sheet:
                sheet.reword(item, text)

        title = "The pointer that stays behind" if pointer else "The entry's new wording"
        self.app.push_screen(Editor(title, left_behind(intent) or intent.entry.text, self.feed.reveal, keep))

    def action_destination(self) -> None:
        item, intent = self._selected_entry()

        def keep(destination: Destination) -> None:
            with self._changing() as sheet:
                sheet.send(item, destination)

        with self._changing() as sheet:
            current = [intent.destination] if isinstance(intent, MoveEntry) else []
            choices = list(dict.fromkeys([*current, *sheet.destinations(intent.entry)]))
            self.app.push_screen(ChooseDestination(choices, sheet.snapshot, keep))

    def action_add(self) -> None:
        def keep(text: str) -> None:
            found = route_in(self.snapshot, text)
            if found.home in (Home.ARTIFACT, Home.NOWHERE) and text != self._warned_of:
                self._warned_of = text
                raise Refused(f"{found.reason} Keep it again to save it all the same.")
            target = Target.MEMORY if text == self._warned_of else None
            if not (proposal := propose_addition(self.feed.workspace, self.snapshot, text, target)).acting:
                raise Refused("That entry is there already.")
            self._unsaved = text
            self.post_message(self.Approve(proposal, partial(setattr, self, "_unsaved", "")))

        self.app.push_screen(
            Editor("A new entry. The save gate says where it belongs", self._unsaved, self.feed.reveal, keep)
        )

    def action_improve(self) -> None:
        with self._changing() as sheet:
            workspace, snapshot = self.feed.workspace, sheet.snapshot
        items = self.feed.survey.trim if self.feed.survey else []
        if not items:
            raise Refused("There are no entries to ask about.")

        def take(advised: dict[Entry, Item]) -> str:
            before = {subject_of(item): item.intent for item in sheet.items}
            with self._changing():
                sheet.advise(advised)
            changed = [item for item in sheet.items if item.intent != before[subject_of(item)]]
            if not changed:
                return "The proposal stands as it was."
            left_out = sum(not item.selected for item in changed)
            return f"The model changed {count(len(changed), 'item')}." + f" {left_out:,} left out, marked –." * bool(
                left_out
            )

        consult(self, self.feed, snapshot, SENT, partial(advise_trim, workspace, snapshot, items), take)

    def hints(self, row: Item) -> str:
        return "d: move to… · n: new entry"

    def action_apply(self) -> None:
        proposal = self._sheet.proposal() if self._sheet else None
        if proposal is None or not proposal.acting:
            raise Refused("There is nothing to apply: every entry is kept or left out.")
        self.post_message(self.Approve(proposal))

    def _selected_entry(self) -> tuple[Item, EntryIntent]:
        item = self.selected()
        if not isinstance(item.intent, EntryIntent):
            raise Refused("A repair has no wording or destination. Space includes it or leaves it out.")
        return item, item.intent

    @contextmanager
    def _changing(self) -> Iterator[TrimSheet]:
        if self._sheet is None:
            raise Refused("The home has not been read yet.")
        try:
            yield self._sheet
        finally:
            self.redraw()
