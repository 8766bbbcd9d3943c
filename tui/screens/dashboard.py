"""The frame around the numbered screens, and the keys that work on all of them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import ContentSwitcher
from textual.worker import WorkerCancelled

from trimtab.core.attention import Topic
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.homes import KnownHome
from trimtab.core.safety.display import escaped, excerpt, shown
from trimtab.core.workspace import Workspace
from trimtab.render.text import facts, safe
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.feed import Feed
from trimtab.tui.screens.overview import OverviewPane
from trimtab.tui.screens.pane import Pane
from trimtab.tui.widgets.key_line import KeyLine
from trimtab.tui.widgets.nav import Nav

if TYPE_CHECKING:
    from trimtab.tui.approvals import Approvals
    from trimtab.tui.screens.inbox import InboxPane

# Each screen's title and module. The first frame waits for none but the Overview, and for no dialog.
PANES = {
    **{
        title: title.lower()
        for title in ("Overview", "Trim", "Skills", "Merges", "Inbox", "History", "Audit", "Activity")
    },
    "Skills": "skills.frame",
    "Curator": "curator.frame",
}
GENERAL_KEYS = (
    (f"1–{len(PANES)}", "Go to a screen"),
    ("j k ↑ ↓", "Move"),
    ("pgup pgdn home end", "Move further. The mouse works too"),
    ("enter", "Open the detail at full size"),
    ("tab", "Between the list and its detail"),
    ("esc", "Back out"),
    ("ctrl+p", "Find any action, or change the theme"),
)


def pane_class(title: str) -> type[Pane]:
    return getattr(import_module(f"trimtab.tui.screens.{PANES[title]}"), f"{title}Pane")  # type: ignore[no-any-return]


class Dashboard(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(  # with priority, keys that are typed ahead go to the new screen
            Binding(str(n), f"go('{title.lower()}')", f"Go to {title}", show=False, priority=True)
            for n, title in enumerate(PANES, 1)
        ),
        Binding("u", "undo", "Undo", tooltip="Undo the latest change"),
        Binding("H", "homes", "Go to another home", show=False),
        Binding("I", "choose_model", "Choose the model", show=False),
        Binding("v", "reveal", "Reveal or mask secrets", show=False),
        Binding("ctrl+r", "reload", "Read the home again", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
    ]

    @dataclass
    class Left(Message):
        """The operator has chosen another home."""

        workspace: Workspace

    def __init__(self, workspace: Workspace, demo: bool, list_homes: Callable[[], list[KnownHome]]) -> None:
        super().__init__()
        self._list_homes = list_homes
        self.feed, self._demo = Feed(workspace), demo
        self._overview = OverviewPane(self.feed)
        self.pane: Pane = self._overview
        self._panes: dict[str, Pane] = {"overview": self.pane}
        self._up_to_date: set[Pane] = set()
        self._told: str | None = None
        self._mounting = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield Nav({title.lower(): title for title in PANES})
        yield ContentSwitcher(self.pane, initial=self.pane.id)
        yield KeyLine()

    def on_mount(self) -> None:
        self._feeding = self.run_worker(self._open(), group="feed")
        self._redraw()
        self.pane.enter()

    async def _open(self) -> None:
        """The first look at the home has the processor to itself. All else loads once that is painted."""
        first = None
        with suppress(TrimtabError, OSError):  # the upkeep tries again, and reports it
            await self._glimpsed(first := await asyncio.to_thread(self.feed.workspace.snapshot))
        await self._mount_the_rest()
        upkeep = await asyncio.to_thread(import_module, "trimtab.tui.feed_refresh")
        await upkeep.Upkeep(self.feed, self._redraw, self._stirred, self._glimpsed, self._report).run(first)

    @cached_property
    def _approvals(self) -> "Approvals":
        from trimtab.tui.approvals import Approvals

        return Approvals(self, self.feed)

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
        self._draw()
        self.pane.enter()

    def action_undo(self) -> None:
        self._approvals.ask_to_undo()

    def action_choose_model(self) -> None:
        from trimtab.tui.model_requests import choose_again

        choose_again(self, self.feed)

    def action_reveal(self) -> None:
        self.feed.reveal = not self.feed.reveal
        self._redraw()

    def action_reload(self) -> None:
        self.feed.reload()

    def action_quit(self) -> None:
        self._unless_unapplied("Quit", self.app.exit)

    def action_homes(self) -> None:
        from trimtab.tui.dialogs.switcher import Switcher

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
            from trimtab.tui.dialogs.choices import Confirm

            question = f"What you chose or edited in {unapplied} has not been applied, and will be lost."
            self.app.push_screen(Confirm(f"{verb}?", question, verb, go))
        else:
            go()

    def action_help(self) -> None:
        named = (binding for binding in self.actions() if not binding.key.isdigit())
        keys = [(self.app.get_key_display(binding), binding.tooltip or binding.description) for binding in named]
        text = Group(safe(self.pane.help()), Text(), facts(*keys, *GENERAL_KEYS))
        self.app.push_screen(Notice(self.feed, f"Help: {self.pane.TITLE}", text))

    def actions(self) -> list[Binding]:
        """What can be done here: the screen's own keys, then the general ones."""
        bindings = [
            active.binding for active in self.active_bindings.values() if isinstance(active.node, Pane | Dashboard)
        ]
        general = ("app.focus", "screen.")
        return [binding for binding in bindings if not binding.action.startswith(general) and binding.key != "escape"]

    def on_pane_approve(self, message: Pane.Approve) -> None:
        self._approvals.ask(message.proposal, message.applied)

    def on_inbox_pane_approve_all(self, message: "InboxPane.ApproveAll") -> None:
        self._approvals.ask_all(message.chosen, self.pane.snapshot)

    async def on_pane_jump(self, message: Pane.Jump) -> None:
        if message.need.topic is not Topic.PROBLEMS:
            await self.action_go(message.need.topic.value)
            self.pane.attend(message.need)
        elif survey := self.feed.survey:
            parts = [safe(problem.path, "strong") + safe(f"\n{problem.message}\n") for problem in survey.problems]
            self.app.push_screen(Notice(self.feed, "Problems with files", Group(*parts)))

    async def _glimpsed(self, snapshot: Snapshot) -> None:
        if self.pane is self._overview and self.app.is_running:
            self._overview.glimpse(snapshot)
            with suppress(TimeoutError):  # a dialog on top gets the request, and may close before it paints
                await asyncio.wait_for(self.wait_for_refresh(), 0.3)

    async def _mount_the_rest(self) -> None:
        async with self._mounting:
            if len(self._panes) < len(PANES):
                kinds = await asyncio.to_thread(lambda: list(map(pane_class, PANES))[1:])
                for pane in (rest := [kind(self.feed) for kind in kinds]):
                    pane.display, self._panes[pane.TITLE.lower()] = False, pane
                await self.query_one(ContentSwitcher).mount_all(rest)

    def _stirred(self, *names: str) -> None:
        self._up_to_date -= {self._panes[name] for name in names}
        self._draw()

    def _report(self, message: str) -> None:
        self.notify(shown(message), markup=False, timeout=8)  # which is safe from any thread

    def _redraw(self) -> None:
        self._up_to_date.clear()
        self._draw()

    def _draw(self) -> None:
        """Only the screen in view is drawn; the others catch up when they are shown."""
        if not self.app.is_running:
            return  # its widgets are being removed
        feed, host = self.feed, self.feed.workspace.host
        state = "○ not live" if feed.trouble else "● live" if feed.survey else "reading…"
        mode = "unmasked " if feed.reveal else "read-only " if feed.workspace.read_only else ""
        place = f"{host.name} · {'demo' if self._demo else escaped(excerpt(host.profile, 24))}"
        badges = {"inbox": feed.survey.held} if feed.survey else {}
        brief = "RO" if feed.workspace.read_only else state[0] if feed.survey else "…"
        self.query_one(Nav).show(self.pane.TITLE.lower(), badges, place, mode + state, brief)
        if feed.trouble and feed.trouble != self._told:
            self.notify(shown(feed.trouble), severity="error", markup=False)
        self._told = feed.trouble
        if feed.survey and self.pane not in self._up_to_date:
            self._up_to_date.add(self.pane)
            self.pane.show(feed.survey)
