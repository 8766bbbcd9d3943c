"""Screen 5: Trimtab's proposals and the agent's staged writes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from trimtab.core.attention import Topic
from trimtab.core.changes.apply import preview
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.inbox.bulk import combined, misfit, needing_a_closer_look, sizes_together
from trimtab.core.inbox.edits import passages, reworded
from trimtab.core.inbox.queue import InboxEntry, for_its_clause, proposal_of, reject, suggestion
from trimtab.core.inbox.staged_writes import steps_of
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.render.capacity import BeforeAndAfter
from trimtab.render.diffs import Folding, file_diffs
from trimtab.render.news import short_age
from trimtab.render.previews import STATUS_TONES, approval_line, batch_view, preview_view
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.choices import ChooseOne, Confirm
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.screens.pane import ListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

_LISTED = 8


class InboxPane(ListPane[InboxEntry]):
    TITLE = "Inbox"
    TOPIC = Topic.INBOX
    HELP = (
        "The writes that the agent has staged, and the proposals made on the command line, oldest first. A write that "
        "was asked for several times is one row.\n\n"
        "Ready can be applied now. Outdated means that what it was about has changed since: e starts from the nearest "
        "match. Blocked breaks a rule or does not fit, and a offers the trim that makes room. An unreadable record "
        "can only be rejected. Deferred is approved, and waits for a conversation that has its skill loaded.\n\n"
        "Mark several to see whether they fit together. Apply and reject then act on them all."
    )
    EMPTY = "Nothing is waiting. Proposals from commands and reviews wait here, and writes that need your approval."
    COLUMNS = (
        Column("", "✓"),
        Column("Status", "unreadable"),
        Column("Age", "100d", right=True),
        Column("Summary", "x" * 46, grows=True),
        Column("From", "background review", optional=True),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark", tooltip="Mark or unmark this one"),
        Binding("asterisk", "mark_all", "Mark all that have this one's status, or none", show=False),
        Binding("a", "apply", "Apply…"),
        Binding("e", "edit", "Edit…", tooltip="Edit its text, then apply"),
        Binding("c", "clause", "Replace only the clause that the agent quoted", show=False),
        Binding("x", "reject", "Reject…"),
    ]

    @dataclass
    class ApproveAll(Message):
        chosen: Sequence[InboxEntry]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._fit = Readout(id="fit")
        self._marked: set[str] = set()
        self._drafts: dict[tuple[str, int, str], str] = {}

    def compose(self) -> ComposeResult:
        yield self._fit
        yield from super().compose()

    def rows(self, survey: Survey) -> Sequence[InboxEntry]:
        present = {entry.id for entry in survey.waiting}
        self._marked &= present
        self._drafts = {key: text for key, text in self._drafts.items() if key[0] in present}
        chosen = [
            entry for entry in survey.waiting if entry.id in self._marked and entry.preview and entry.preview.sizes
        ]
        marked = combined(self.feed.workspace, chosen, survey.snapshot)
        why = misfit(marked, sizes := sizes_together(self.feed.workspace, marked, survey.snapshot))
        self._fit.display = bool(sizes)
        bars = BeforeAndAfter(sizes)
        self._fit.show(Group(bars, safe(why, "bad") if why else safe("What is marked fits.", "good")))
        return survey.waiting

    def caption(self) -> str:
        return self.TITLE + (f" · {len(self._marked):,} marked" if self._marked else "")

    def cells(self, row: InboxEntry) -> Sequence[Text | str]:
        return [
            safe("✓" if row.id in self._marked else "", "accent"),
            safe(row.label, STATUS_TONES[row.status]),
            safe(short_age(row.created, self.snapshot.taken), "muted"),
            safe(f"×{len(row.records)} " if row.repeats else "", "accent") + line(row.summary),
            line(row.origin, "muted"),
        ]

    def key(self, row: InboxEntry) -> Hashable:
        return row.id

    def describe(self, row: InboxEntry, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        workspace, snapshot, reveal = self.feed.workspace, survey.snapshot, self.feed.reveal

        def build() -> RenderableType:
            if row.preview is None:
                return safe(row.summary, "bad")
            parts = [
                *([approval_line(row.deferred)] if row.deferred else []),
                preview_view(row.preview, reveal, folding=Folding(workspace.host.files.is_usage_record)),
            ]
            is_mendable = row.records and row.status == "outdated"
            if is_mendable and (near := preview(workspace, suggestion(workspace, snapshot, row), snapshot).files):
                offer = safe("The nearest that would apply. Press e to edit and approve it.", "accent")
                parts += [Text(), offer, file_diffs(near, reveal)]
            if row.records and (steps := steps_of(workspace, snapshot, row.records[0])):
                parts.append(batch_view(steps, reveal))
            return Group(*parts)

        return f"{row.id} · from {row.origin}" + (f" · asked {len(row.records)} times" if row.repeats else ""), build

    def hints(self, row: InboxEntry) -> str:
        if row.status == "deferred":
            return "a, then ctrl+n: apply it now · x: cancel it"
        if row.wipes_clauses:
            return "c: replace only that clause"
        return "a: see the trim that makes room" if row.preview and row.preview.lacks_only_room else ""

    def has_choices(self) -> bool:
        return bool(self._drafts)

    def action_mark(self) -> None:
        self._marked ^= {self.selected().id}
        self.redraw()
        self.list.action_step(1)

    def action_mark_all(self) -> None:
        status = self.selected().status
        alike = [entry for entry in self.list.rows if entry.status == status]
        held = needing_a_closer_look(alike, self.snapshot) if status == "ready" and not self._marked else {}
        self._marked = set() if self._marked else {entry.id for entry in alike if entry.id not in held}
        if held:
            why = " or ".join(dict.fromkeys(held.values()))
            self.notify(f"Not marked: {count(len(held), 'write')}, since {why}. Mark those one by one.")
        self.redraw()

    def action_apply(self) -> None:
        chosen = self._chosen()
        self.post_message(self.ApproveAll(chosen) if chosen[1:] else self.Approve(proposal_of(chosen[0])))

    def action_clause(self) -> None:
        self.post_message(self.Approve(for_its_clause(self.feed.workspace, self.snapshot, self.selected())))

    def action_edit(self) -> None:
        proposal = suggestion(self.feed.workspace, self.snapshot, self.selected())
        texts = passages(proposal)

        def edit(index: int) -> None:
            key = (proposal.id, texts[index].n, texts[index].file)

            def keep(text: str) -> None:
                self._drafts[key], edited = text, proposal
                for passage in texts:
                    edited = reworded(
                        edited, passage, self._drafts.get((proposal.id, passage.n, passage.file), passage.text)
                    )
                self.post_message(self.Approve(edited))

            draft = self._drafts.get(key, texts[index].text)
            self.app.push_screen(Editor(texts[index].title, draft, self.feed.reveal, keep, "Review"))

        if texts[1:]:
            options = [f"{editable.title}: {excerpt(editable.text, 40)}" for editable in texts]
            self.app.push_screen(ChooseOne("Edit which?", options, lambda index: self.call_later(edit, index)))
        else:
            edit(0)

    def action_reject(self) -> None:
        chosen, snapshot = self._chosen(), self.snapshot

        async def discard() -> None:
            try:
                for entry in chosen:
                    await self.feed.off_thread(partial(reject, self.feed.workspace, snapshot, entry))
            except TrimtabError as error:
                self.notify(shown(str(error)), severity="warning", markup=False)
            self.feed.reload()

        more = [f"and {len(chosen) - _LISTED:,} more"] if chosen[_LISTED:] else []
        listing = [*(entry.summary for entry in chosen[:_LISTED]), *more]
        undoable = " History can bring the agent's writes back." if any(entry.records for entry in chosen) else ""
        is_approved_write = any(entry.deferred and entry.source == self.feed.workspace.host.name for entry in chosen)
        stays = " A write of the agent's that you approved stays here, unapproved." if is_approved_write else ""
        question = "\n".join(listing) + f"\n\nNo memory or skill changes.{undoable}{stays}"
        self.app.push_screen(
            Confirm(f"Reject {count(len(chosen), 'proposal')}?", question, "Reject", lambda: self.call_later(discard))
        )

    def _chosen(self) -> list[InboxEntry]:
        waiting = self.feed.survey.waiting if self.feed.survey else []
        return [entry for entry in waiting if entry.id in self._marked] or [self.selected()]
