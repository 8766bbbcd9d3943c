"""What can be done from Trim without being part of the trim: add an entry, change a cap, read the notes."""

from functools import partial

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.memory import Target
from trimtab.core.edits.entries import propose_addition, route_in
from trimtab.core.memory.router import Tier
from trimtab.core.trim.notes import Note, propose_return, read_notes
from trimtab.core.trim.shortfall import propose_limit
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.dialogs.notes import Notes
from trimtab.tui.screens.pane import Pane


class MemoryActions:
    def __init__(self, pane: Pane) -> None:
        self._pane, self._workspace = pane, pane.feed.workspace
        self._unsaved = self._warned_of = ""

    def add_entry(self) -> None:
        pane = self._pane

        def keep(text: str) -> None:
            found = route_in(pane.snapshot, text)
            if found.home in (Tier.ARTIFACT, Tier.NOWHERE) and text != self._warned_of:
                self._warned_of = text
                raise Refused(f"{found.reason} Press ctrl+s again to save it anyway.")
            target = Target.MEMORY if text == self._warned_of else None
            if not (proposal := propose_addition(self._workspace, pane.snapshot, text, target)).acting:
                raise Refused("That entry is there already.")
            self._unsaved = text
            pane.post_message(Pane.Approve(proposal, partial(setattr, self, "_unsaved", "")))

        title = "A new entry. Trimtab picks the place for it"
        pane.app.push_screen(Editor(title, self._unsaved, pane.feed.reveal, keep, "Review"))

    def change_limit(self, target: Target, suggested: int | None) -> None:
        pane = self._pane
        if not pane.snapshot.memory:
            raise Refused("This kind of home has no memory, so it has no cap.")
        file = pane.snapshot.file(target)
        propose = partial(propose_limit, self._workspace, pane.snapshot, file.target)
        propose(file.budget.limit + 1)  # a cap that cannot be changed says so before anything is typed

        def keep(text: str) -> None:
            if not (number := text.strip().replace(",", "")).isdecimal():
                raise Refused("Give a whole number of characters.")
            if not (proposal := propose(int(number))).acting:
                raise Refused("That is the cap already.")
            pane.post_message(Pane.Approve(proposal))

        question = f"It is {file.budget.limit:,} characters now, and the agent reads the file on every turn. New cap:"
        pane.app.push_screen(
            QuestionDialog(f"The cap of {file.name}", question, str(suggested or file.budget.limit), keep)
        )

    def read_notes(self) -> None:
        pane = self._pane

        def bring_back(note: Note, section: str) -> None:
            pane.post_message(Pane.Approve(propose_return(self._workspace, pane.snapshot, note, section)))

        pane.app.push_screen(Notes(pane.feed, read_notes(self._workspace, pane.snapshot), bring_back))
