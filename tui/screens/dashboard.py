"""The frame around the numbered screens, and the keys that work on all of them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Footer
from textual.worker import WorkerCancelled

from trimtab.core.attention import Topic
from trimtab.core.changes.undo import latest_undoable, propose_undo
from trimtab.core.domain.errors import Refused
from trimtab.core.homes import KnownHome
from trimtab.core.safety.display import escaped, excerpt, shown
from trimtab.core.workspace import Workspace
from trimtab.render.text import facts, safe
from trimtab.tui.approvals import Approvals
from trimtab.tui.dialogs.choices import Confirm
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.dialogs.switcher import Switcher
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import choose_again
from trimtab.tui.screens.activity import ActivityPane
from trimtab.tui.screens.audit import AuditPane
from trimtab.tui.screens.curator.frame import CuratorPane
from trimtab.tui.screens.history import HistoryPane
from trimtab.tui.screens.inbox import InboxPane
from trimtab.tui.screens.merges import MergesPane
from trimtab.tui.screens.overview import OverviewPane
from trimtab.tui.screens.pane import Pane
from trimtab.tui.screens.skills import SkillsPane
from trimtab.tui.screens.trim import TrimPane
from trimtab.tui.widgets.nav import Nav

PANES = (OverviewPane, TrimPane, SkillsPane, MergesPane, InboxPane, HistoryPane, AuditPane, ActivityPane, CuratorPane)
GENERAL_KEYS = (
    (f"1–{len(PANES)}", "Go to a screen"),
    ("j k ↑ ↓", "Move"),
    ("pgup pgdn home end", "Move further. The mouse works too"),
    ("enter", "Open the detail at full size"),
    ("tab", "Between the list and its detail"),
    ("esc", "Back out"),
    ("ctrl+p", "Find any action, or change the theme"),
)


class Dashboard(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(  # with priority, keys that are typed ahead go to the new screen
            Binding(str(n), f"go('{pane.TITLE.lower()}')", f"Go to {pane.TITLE}", show=False, priority=True)
            for n, pane in enumerate(PANES, 1)
        ),
        Binding("u", "undo", "Undo", tooltip="Undo the latest change"),
        Binding("H", "homes", "Go to another home", show=False),
        Binding("I", "choose_model", "Choose the model", show=False),
        Binding("v", "reveal", "Reveal or mask secrets", show=False),
        Binding("ctrl+r", "reload", "Read the home again", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
    ]

    class Reported(Message):
        """The scheduler has done something."""

        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    class Left(Message):
        """The operator has chosen another home."""

        def __init__(self, workspace: Workspace) -> None:
            super().__init__()
            self.workspace = workspace

    def __init__(self, workspace: Workspace, demo: bool, list_homes: Callable[[], list[KnownHome]]) -> None:
        super().__init__()
        self._list_homes = list_homes
        self.feed = Feed(workspace, self._redraw, self._stirred, self._report, self._glimpsed)
        self._panes = {pane.TITLE.lower(): pane(self.feed) for pane in PANES}
        self.pane: Pane = next(iter(self._panes.values()))
        self._demo = demo
        self._approvals = Approvals(self, self.feed)
        self._told: str | None = None
        self._mounting = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield Nav({name: pane.TITLE for name, pane in self._panes.items()})
        yield ContentSwitcher(self.pane, initial=self.pane.id)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._feeding = self.run_worker(self.feed.run(), group="feed")
        self._redraw()
        self.pane.enter()

    async def close(self) -> None:
        """Stop the feed, which would draw on widgets that are being removed."""
        self._feeding.cancel()
        with suppress(WorkerCancelled):
            await self._feeding.wait()

    def on_resize(self) -> None:
        self._redraw()

    async def action_go(self, name: str) -> None:
        await self._mount_the_rest()
        self.pane = self._panes[name]
        self.query_one(ContentSwitcher).current = name
        self._redraw()
        self.pane.enter()

    def action_undo(self) -> None:
        change = latest_undoable(self.feed.workspace.history().changes)
        if change is None:
            raise Refused("There is no change to undo. To do an undone one again, undo its undo in History (6).")
        self._approvals.ask(propose_undo(self.feed.workspace, change.id))

    def action_choose_model(self) -> None:
        choose_again(self, self.feed)

    def action_reveal(self) -> None:
        self.feed.reveal = not self.feed.reveal
        self._redraw()

    def action_reload(self) -> None:
        self.feed.reload()

    def action_quit(self) -> None:
        self._unless_unapplied("Quit", self.app.exit)

    def action_homes(self) -> None:
        chosen: list[Workspace] = []

        def keep(known: KnownHome) -> None:
            if not known.leads_to(self.feed.workspace):
                chosen.append(known.open(self.feed.workspace.read_only))

        def leave() -> None:
            self.app.post_message(self.Left(chosen[0]))

        self.app.push_screen(
            Switcher(self.feed, self._list_homes, keep),
            lambda _: self._unless_unapplied("Leave", leave) if chosen else None,
        )

    def _unless_unapplied(self, verb: str, go: Callable[[], None]) -> None:
        if unapplied := " and ".join(pane.TITLE for pane in self._panes.values() if pane.has_choices()):
            question = f"What you chose or edited in {unapplied} has not been applied, and will be lost."
            self.app.push_screen(Confirm(f"{verb}?", question, verb, go))
        else:
            go()

    def action_help(self) -> None:
        keys = [
            (self.app.get_key_display(binding), binding.tooltip or binding.description)
            for binding in self.actions()
            if not binding.key.isdigit()
        ]
        self.app.push_screen(
            Notice(
                self.feed,
                f"Help: {self.pane.TITLE}",
                Group(safe(self.pane.help()), Text(), facts(*keys, *GENERAL_KEYS)),
            )
        )

    def actions(self) -> list[Binding]:
        """What can be done here: the screen's own keys, then the general ones."""
        bindings = [
            active.binding for active in self.active_bindings.values() if isinstance(active.node, Pane | Dashboard)
        ]
        return [
            binding
            for binding in bindings
            if not binding.action.startswith(("app.focus", "screen.")) and binding.key != "escape"
        ]

    def on_pane_approve(self, message: Pane.Approve) -> None:
        self._approvals.ask(message.proposal, message.applied)

    def on_inbox_approve_all(self, message: InboxPane.ApproveAll) -> None:
        self._approvals.ask_all(message.chosen, self.pane.snapshot)

    async def on_pane_jump(self, message: Pane.Jump) -> None:
        if message.need.topic is not Topic.PROBLEMS:
            await self.action_go(message.need.topic.value)
            self.pane.attend(message.need)
        elif survey := self.feed.survey:
            parts = [
                part
                for problem in survey.problems
                for part in (safe(problem.path, "strong"), safe(f"{problem.message}\n"))
            ]
            self.app.push_screen(Notice(self.feed, "Problems with files", Group(*parts)))

    async def _glimpsed(self) -> None:
        if self.feed.glimpse and isinstance(self.pane, OverviewPane):
            self.pane.glimpse(self.feed.glimpse)
            await self.wait_for_refresh()
        await self._mount_the_rest()

    async def _mount_the_rest(self) -> None:
        """The first frame does not wait for the other screens."""
        async with self._mounting:
            if rest := [pane for pane in self._panes.values() if pane.parent is None]:
                for pane in rest:
                    pane.display = False
                await self.query_one(ContentSwitcher).mount_all(rest)

    def _stirred(self) -> None:
        if isinstance(self.pane, ActivityPane):
            self.pane.redraw()

    def _report(self, message: str) -> None:
        self.post_message(self.Reported(message))

    def on_dashboard_reported(self, message: Reported) -> None:
        self.notify(shown(message.text), markup=False, timeout=8)

    def _redraw(self) -> None:
        """Only the screen in view is drawn; the others catch up when they are shown."""
        feed, host = self.feed, self.feed.workspace.host
        state = "○ not live" if feed.trouble else "● live" if feed.survey else "reading…"
        modes = (["unmasked"] if feed.reveal else []) + (["read-only"] if feed.workspace.read_only else [])
        place = f"{host.name} · {'demo' if self._demo else escaped(excerpt(host.profile, 24))}"
        badges = {"inbox": feed.survey.held} if feed.survey else {}
        self.query_one(Nav).show(
            self.pane.TITLE.lower(),
            badges,
            place,
            " ".join([*modes[:1], state]),
            "RO" if feed.workspace.read_only else state[0] if feed.survey else "…",
        )
        if feed.trouble and feed.trouble != self._told:
            self.notify(shown(feed.trouble), severity="error", markup=False)
        self._told = feed.trouble
        if feed.survey:
            self.pane.show(feed.survey)
