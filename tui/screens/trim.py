"""Screen 2: a verdict for every memory entry."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.attention import Need, Topic
from trimtab.core.changes.forecast import SizeForecast, forecast_sizes
from trimtab.core.changes.gate.objections import rule_on
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, EntryIntent, KeepEntry, MoveEntry, TrimEntry, Verdict, left_behind
from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.domain.proposal import Item
from trimtab.core.history.events import age_key
from trimtab.core.llm.model import Model
from trimtab.core.memory.clauses import clauses, is_cut_of
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.core.trim.fit import USUAL_PERCENT, chars_over
from trimtab.core.trim.model_edits import JudgedAnswer, model_edits
from trimtab.core.trim.operator_choices import NeedsWording, Subject, TrimSheet, subject_of
from trimtab.core.trim.request import SENT
from trimtab.core.trim.shortfall import Shortfall, shortfalls
from trimtab.render.capacity import BeforeAndAfter, warnings_about
from trimtab.render.edits import answer_words, item_detail, shortfall_lines
from trimtab.render.history import age_words
from trimtab.render.text import line, safe, signed
from trimtab.render.trim_items import (
    ItemOrder,
    action,
    brackets,
    effect,
    in_order,
    target_of,
)
from trimtab.tui.copying import copy_entries
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.clauses import Clauses
from trimtab.tui.dialogs.destination import ChooseDestination
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.memory_actions import MemoryActions
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column


class TrimPane(ListPane[Item]):
    TITLE = "Trim"
    TOPIC = Topic.TRIM
    HELP = (
        "KEEP leaves an entry. TRIM shortens it. MOVE sends it to a note or a skill, and leaves a "
        "line that tells the agent where to look. Moves share that line, so the first one saves less. REMOVE "
        "takes it out; History can bring it back.\n\n"
        "A ✓ marks what will be applied. At first that is only what can be proved. A verdict with a ? is a guess, or "
        "is not needed: read it, and Space selects it. Items in a bracket apply together. KEEP ! has a remark.\n\n"
        f"f plans each file down to {USUAL_PERCENT}% of its cap, and leaves whatever reads as a rule. "
        "i lets a model edit, which frees much more.\n\n"
        "Choosing another verdict is remembered, and the old one is not proposed again for that text. Nothing is "
        "written until you press a, read the diff and press ctrl+y."
    )
    EMPTY = "There are no entries yet. They appear here as the agent saves them. Press n to add one."
    COLUMNS = (
        Column("", "✓"),
        Column("#", "99", right=True),
        Column("Verdict", "REMOVE?┐"),
        Column("Size", right=True),
        Column("Saves", right=True),
        Column("Entry", "x" * 24, grows=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "toggle_item", "Select", tooltip="Select the item and its group, or leave them out"),
        Binding(
            "f", "fit", f"Fit to {USUAL_PERCENT}%", tooltip="Select the cuts that bring each file down to the target"
        ),
        Binding("F", "choose_target", "Fit to another target", show=False),
        Binding("i", "improve", "Ask model", tooltip="Let a model edit"),
        Binding("K", "verdict('KEEP')", "Keep the entry as it is", show=False),
        Binding("T", "verdict('TRIM')", "Shorten the entry", show=False),
        Binding("M", "verdict('MOVE')", "Move the entry to a note or a skill", show=False),
        Binding("R", "verdict('REMOVE')", "Remove the entry", show=False),
        Binding("x", "clauses", "Tick clauses off, to cut them or to move them", show=False),
        Binding("m", "mark", "Mark the entry, to combine or move it with others", show=False),
        Binding("c", "combine", "Combine the marked entries into one", show=False),
        Binding("d", "destination", "Choose where the entry, or the marked ones, move to", show=False),
        Binding("C", "copy", "Copy the entry, or the marked ones, to other profiles", show=False),
        Binding("e", "edit", "Edit the wording", show=False),
        Binding("s", "sort", "Sort by place in the file, by size or by saving", show=False),
        Binding("o", "notes", "Read the notes, and bring an entry back", show=False),
        Binding("L", "limit", "Change the file's cap", show=False),
        Binding("n", "add", "Add an entry", show=False),
        Binding("a", "apply", "Apply…"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.bars = Readout(id="bars")
        self._sheet: TrimSheet | None = None
        self._outlook = SizeForecast({}, {})
        self._short: list[Shortfall] = []
        self._brackets: dict[int, str] = {}
        self._marked: list[Subject] = []
        self._order, self._percent = ItemOrder.FILE, USUAL_PERCENT
        self._errands = MemoryActions(self)

    def compose(self) -> ComposeResult:
        yield self.bars
        yield from super().compose()

    def rows(self, survey: Survey) -> Sequence[Item]:
        sheet = self._sheet = self._sheet or TrimSheet(self.feed.workspace, survey.snapshot, survey.plan)
        sheet.follow(survey.snapshot, survey.plan)
        self._marked = [subject for subject in self._marked if subject in survey.plan.keeps]
        self._outlook = forecast_sizes(self.feed.workspace.host, survey.snapshot, sheet.items)
        self._short = list(
            shortfalls(self.feed.workspace.host, survey.snapshot, sheet.items, self._outlook, sheet.percent)
        )
        remarks = [safe(warning, "warn") for warning in warnings_about(survey.snapshot.memory)]
        remarks += shortfall_lines(self._short) if sheet.percent else ()
        if not sheet.percent and any(chars_over(size, self._percent) for size in self._outlook.sizes.values()):
            remarks.append(safe(f"Press f to select the safe cuts towards {self._percent}%.", "muted"))
        self.set_class(bool(remarks), "-with-remarks")
        self.bars.display = bool(survey.snapshot.memory)
        bars = BeforeAndAfter(list(self._outlook.sizes.values()))
        self.bars.show(Group(bars, *remarks))
        rows = in_order(sheet.items, self._outlook.deltas, self._order)
        self._brackets = brackets(rows)
        return rows

    def cells(self, row: Item) -> Sequence[Text | str]:
        intent, target = row.intent, target_of(row)
        text = intent.entry.text if isinstance(intent, EntryIntent) else ""
        delta = self._outlook.deltas[row.n].get(target, 0)
        flags = [("● ", "accent")] if subject_of(row) in self._marked else []
        flags += [("USER ", "muted")] if target is Target.USER else []
        flags += [("✂ ", "bad")] if self.snapshot.file(target).hides(text) else []
        verdict = action(row)
        verdict.align("left", len("REMOVE?"))
        return [
            safe("✓" if row.acts else "", "good"),
            safe(str(row.n), "muted"),
            verdict + safe(self._brackets.get(row.n, ""), "accent"),
            f"{len(text):,}" if text else "",
            safe(signed(delta) if delta else "", "" if row.acts else "muted"),
            Text.assemble(*flags)
            + line(text or "Rewrite the layout, so that the agent reads these entries", reveal=self.feed.reveal),
        ]

    def filtered(self, rows: Sequence[Item], query: str) -> Sequence[Item]:
        """An item's kind is not in its row, but can be searched for."""
        by_text = {row.n for row in super().filtered(rows, query)}
        return [row for row in rows if row.n in by_text or query.strip().lower() in row.kind]

    def key(self, row: Item) -> Hashable:
        return subject_of(row)

    def empty(self) -> str:
        return self.EMPTY if self.snapshot.memory else "This kind of home has no memory. Press 3 for its skills."

    def caption(self) -> str:
        sheet = self._sheet
        acting = sum(item.acts for item in sheet.items) if sheet else 0
        parts = [f"{acting} to apply" if acting else "nothing to apply"]
        parts += [f"fit to {sheet.percent}%"] if sheet and sheet.percent else []
        parts += [f"by {self._order}"] if self._order is not ItemOrder.FILE else []
        parts += [f"{len(self._marked)} marked"] if self._marked else []
        return " · ".join(["Entries", *parts])

    def describe(self, row: Item, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        snapshot, reveal = survey.snapshot, self.feed.reveal
        group = in_order(self._opened().together_with(row), self._outlook.deltas, ItemOrder.FILE)

        def build() -> RenderableType:
            ruling = rule_on([item for item in group if item.acts], snapshot, self.feed.workspace.host)
            refusals = [safe(f"✗ Cannot apply: {objection.message}", "bad") for objection in ruling.objections]
            return Group(*refusals, item_detail(group, snapshot, reveal))

        age = survey.record.ages.get(age_key(row.intent.entry.text)) if isinstance(row.intent, EntryIntent) else None
        parts = [f"{row.n}. {action(row)}", row.kind]
        together = {target: sum(self._outlook.deltas[item.n].get(target, 0) for item in group) for target in Target}
        parts += [effect(row, together, snapshot)] if not isinstance(row.intent, KeepEntry) else []
        parts += [words] if (words := age_words(age, snapshot.taken)) != "unknown" else []
        return " · ".join(parts), build

    def hints(self, row: Item) -> str:
        return "c: combine · d: move them" if self._marked else "K keep · T trim · M move · R remove"

    def attend(self, need: Need) -> None:
        self.set_filter("")
        if isinstance(need.focus, Item):
            subjects = [subject_of(item) for item in self.list.rows]
            self.list.go_to(subjects.index(subject) if (subject := subject_of(need.focus)) in subjects else 0)

    def has_choices(self) -> bool:
        return self._sheet is not None and self._sheet.has_choices

    def action_back(self) -> None:
        if not (self.detail.has_focus or self.filter.display):
            self._marked = []
        super().action_back()

    def action_toggle_item(self) -> None:
        if isinstance((item := self.selected()).intent, KeepEntry):
            raise Refused("KEEP changes nothing. To change this entry: x cuts clauses, M moves it, R removes it.")
        with self._changing() as sheet:
            sheet.toggle(item)

    def action_fit(self) -> None:
        with self._changing() as sheet:
            sheet.fit(self._percent)
        if not self._short:
            acting = sum(item.acts for item in sheet.items)
            done = f"{count(acting, 'item')} selected. Press a to read the diff." if acting else "Nothing needs to go."
            self.notify(f"Each file is within {self._percent}%. {done}")

    def action_choose_target(self) -> None:
        def keep(text: str) -> None:
            if not (number := text.strip().rstrip("% ")).isdecimal() or not 0 < int(number) <= 100:
                raise Refused("Give a whole number from 1 to 100.")
            self._percent = int(number)
            self.call_later(self.action_fit)

        self.app.push_screen(QuestionDialog("Fit", "Down to what percentage of each cap?", str(self._percent), keep))

    def action_verdict(self, verdict: str) -> None:
        """On a shortened entry, T goes on shortening and M moves what was to be cut. M on a move changes the move."""
        item = self.selected()
        stays = item.intent.new_text if item.acts and isinstance(item.intent, TrimEntry) and not item.group else None
        if verdict == Verdict.MOVE and self._marked:
            self.action_destination()
        elif verdict == Verdict.MOVE and item.acts and isinstance(item.intent, MoveEntry):
            (self.action_clauses if left_behind(item.intent) else self.action_destination)()
        elif verdict == Verdict.MOVE and stays and item.kind != Kind.SECRET:
            self._move([item], stays)
        elif verdict == Verdict.TRIM and stays and is_cut_of(self._selected_entry()[1].entry.text, stays):
            self.action_clauses()
        elif verdict == Verdict.TRIM and stays:
            self.action_edit()
        else:
            try:
                with self._changing() as sheet:
                    sheet.set_verdict(item, Verdict(verdict))
            except NeedsWording:
                self.action_clauses()

    def action_clauses(self) -> None:
        item, intent = self._selected_entry()
        if len(clauses(text := intent.entry.text)) < 2:
            self.action_edit()
            return

        def cut(stays: str) -> None:
            with self._changing() as sheet:
                sheet.cut(item, stays)

        def split(stays: str) -> None:
            self.app.call_later(self._move, [item], stays)

        self.app.push_screen(Clauses(text, left_behind(intent) or text, cut, split))

    def action_mark(self) -> None:
        entry = self._selected_entry()[1].entry
        self._marked = (
            [other for other in self._marked if other != entry] if entry in self._marked else [*self._marked, entry]
        )
        self.redraw()

    def action_combine(self) -> None:
        if len(items := self._marked_items()) < 2:
            raise Refused("Mark two or more entries with m, then press c. The first one marked takes in the others.")
        with self._changing() as sheet:
            sheet.combine(items)
            self._marked = []

    def action_destination(self) -> None:
        self._move(self._marked_items() or [self._selected_entry()[0]], None)

    def action_copy(self) -> None:
        marked = [subject for subject in self._marked if isinstance(subject, Entry)]
        copy_entries(self, marked or [self._selected_entry()[1].entry])

    def action_edit(self) -> None:
        item, own = self._selected_entry()
        group = (other.intent for other in self._opened().together_with(item))
        intent = next((other for other in group if isinstance(other, TrimEntry)), own)

        def keep(text: str) -> None:
            with self._changing() as sheet:
                sheet.reword(item, text)

        stays = isinstance(intent, MoveEntry) and intent.pointer is not None
        title = "What stays behind" if stays else "The entry's new wording"
        self.app.push_screen(Editor(title, left_behind(intent) or intent.entry.text, self.feed.reveal, keep))

    def action_sort(self) -> None:
        orders = list(ItemOrder)
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.redraw()
        self.list.go_to(0)

    def action_notes(self) -> None:
        self._errands.read_notes()

    def action_limit(self) -> None:
        target = target_of(self.list.current) if self.list.current else Target.MEMORY
        self._errands.change_limit(target, next((s.limit for s in self._short if s.file.target is target), None))

    def action_add(self) -> None:
        self._errands.add_entry()

    def action_improve(self) -> None:
        sheet = self._opened()
        if not sheet.plan.keeps:
            raise Refused("There are no entries to ask about. Press n to add one.")

        snapshot, plan, percent = sheet.snapshot, sheet.plan, self._percent

        def work(model: Model) -> JudgedAnswer | None:
            return model_edits(self.feed.workspace, snapshot, plan, percent, model)

        def take(answer: JudgedAnswer | None) -> str:
            if answer is None:
                return "The proposal stands as it was."
            with self._changing():
                sheet.advise(answer.edits)
            words = [answer_words(answer)]
            refused = {entry for edit in answer.edits if edit.fault for entry in edit.entries}
            if numbers := [str(item.n) for item in sheet.items if subject_of(item) in refused]:
                words.append(f"For the reasons, see {'item' if len(numbers) == 1 else 'items'} {', '.join(numbers)}.")
            if not all(edit.fault for edit in answer.edits):
                words.append("f keeps just those that the target needs.")
            return " ".join(words)

        consult(self, self.feed, sheet.snapshot, SENT, work, take)

    def action_apply(self) -> None:
        if not (proposal := self._opened().proposal()).acting:
            raise Refused("Nothing is selected. Space selects an item with a ?, f fits the files, and i asks a model.")
        self.post_message(self.Approve(proposal, self._opened().clear))

    def _move(self, items: Sequence[Item], stays: str | None) -> None:
        sheet, intent = self._opened(), items[0].intent
        assert isinstance(intent, EntryIntent)

        def keep(destination: Destination) -> None:
            with self._changing():
                sheet.send(items, destination, stays)
                self._marked = []

        current = [intent.destination] if isinstance(intent, MoveEntry) else []
        choices = list(dict.fromkeys([*current, *sheet.destinations(intent.entry)]))
        self.app.push_screen(ChooseDestination(choices, sheet.snapshot, keep, len(items)))

    def _marked_items(self) -> list[Item]:
        items = {subject_of(item): item for item in self._opened().items}
        return [items[subject] for subject in self._marked if subject in items]

    def _selected_entry(self) -> tuple[Item, EntryIntent]:
        item = self.selected()
        if not isinstance(item.intent, EntryIntent):
            raise Refused("A repair has no wording or destination. Space selects it or leaves it out.")
        return item, item.intent

    def _opened(self) -> TrimSheet:
        if self._sheet is None:
            raise Refused("The home has not been read yet.")
        return self._sheet

    @contextmanager
    def _changing(self) -> Iterator[TrimSheet]:
        try:
            yield self._opened()
        finally:
            self.redraw()
