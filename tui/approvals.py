"""Take a proposal through the approval dialog, and apply it. One at a time."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from msgspec.structs import replace
from rich.console import Group
from textual.screen import Screen

from trimtab.core.changes.apply import preview
from trimtab.core.changes.approval import approve
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.preview import Preview
from trimtab.core.changes.undo import latest_undoable, propose_undo
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.inbox.bulk import apply_each, combined, preview_together
from trimtab.core.inbox.queue import InboxEntry
from trimtab.core.safety.display import shown
from trimtab.core.text.words import count
from trimtab.core.trim.room import made_to_fit
from trimtab.render.edits import rule_warnings
from trimtab.render.text import safe
from trimtab.tui.dialogs.approval import Approval, ask_why
from trimtab.tui.dialogs.erasure import ErasureDialog
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.feed import Feed

_APPLIED = "Applied. Press u to undo it."
_DEFERRED = "Deferred. It waits in the Inbox (5)."


class Approvals:
    def __init__(self, screen: Screen[None], feed: Feed) -> None:
        self._screen, self._feed, self._workspace = screen, feed, feed.workspace
        self._busy = False

    def ask(self, proposal: Proposal, applied: Callable[[], None] | None = None, must_fit: bool = False) -> None:
        self._start(partial(self._one, proposal, applied or (lambda: None), must_fit))

    def ask_to_undo(self) -> None:
        if (change := latest_undoable(self._workspace.history().changes)) is None:
            raise Refused("There is no change to undo. To do an undone one again, undo its undo in History (6).")
        self.ask(propose_undo(self._workspace, change.id))

    def ask_all(self, chosen: Sequence[InboxEntry], snapshot: Snapshot) -> None:
        self._start(partial(self._several, chosen, snapshot))

    def _start(self, work: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await work()
            except TrimtabError as error:
                self._screen.app.push_screen(Notice(self._feed, "Not applied", safe(str(error), "bad")))
            finally:
                self._busy = False
                self._feed.reload()

        if not self._busy:
            self._busy = True
            self._screen.run_worker(run(), group="approve")

    async def _one(self, proposal: Proposal, applied: Callable[[], None], must_fit: bool = False) -> None:
        proposal, first = await self._feed.off_thread(partial(self._fitted, proposal, must_fit))
        if await self._answer(dialog := Approval(self._feed, first)):
            change = await self._feed.off_thread(lambda: approve(self._workspace, proposal, dialog.now))
            applied()
            if isinstance(change, Deferred):
                self._notify([first.summary], _DEFERRED)
            elif not isinstance(self._screen.app.screen, ErasureDialog):  # which it would cover
                self._notify([change.summary, *change.notes], "Undone." if change.undoes else _APPLIED)
        elif dialog.overriding and (why := await ask_why(self._screen.app)):
            await self._one(replace(proposal, override=why), applied)

    async def _several(self, chosen: Sequence[InboxEntry], snapshot: Snapshot) -> None:
        chosen = await self._feed.off_thread(partial(combined, self._workspace, chosen, snapshot))
        dialog = Approval(self._feed, preview_together(self._workspace, chosen, snapshot))
        if await self._answer(dialog):
            results = await self._feed.off_thread(lambda: list(apply_each(self._workspace, chosen, dialog.now)))
            errors = ((entry, result) for entry, result in results if isinstance(result, TrimtabError))
            failed = [safe(f"{entry.summary}\n  {error}", "bad") for entry, error in errors]
            if failed:
                self._screen.app.push_screen(
                    Notice(self._feed, f"{len(failed):,} of {len(results):,} not applied", Group(*failed))
                )
            elif deferred := sum(isinstance(result, Deferred) for _, result in results):
                self._notify([f"{count(deferred, 'change')} deferred, {len(results) - deferred:,} applied."], _DEFERRED)
            else:
                self._notify([f"{count(len(results), 'change')}."], _APPLIED)

    async def _answer(self, dialog: Approval) -> bool:
        """If the operator has gone to another home meanwhile, the dialog would seem to be about that one."""
        return self._screen in self._screen.app.screen_stack and await self._screen.app.push_screen_wait(dialog)

    def _fitted(self, proposal: Proposal, must_fit: bool) -> tuple[Proposal, Preview]:
        """A write that does not fit comes with the trim that makes room, if there is one."""
        workspace, snapshot = self._workspace, self._workspace.snapshot()
        first = preview(workspace, proposal, snapshot)
        if (first.lacks_only_room or (must_fit and first.overflow)) and proposal.source != "trim":
            proposal, first = made_to_fit(workspace, snapshot, proposal, first, must_fit)
        return proposal, replace(first, warnings=(*rule_warnings(proposal.acting, snapshot), *first.warnings))

    def _notify(self, lines: Sequence[str], title: str) -> None:
        self._screen.app.clear_notifications()
        self._screen.notify(shown("\n".join(lines)), title=title, markup=False)
