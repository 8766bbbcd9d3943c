"""The frame around the numbered screens, and the keys that work on all of them."""

import asyncio
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, ClassVar, cast

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import ContentSwitcher
from textual.worker import Worker, WorkerCancelled

from trimtab.core.attention import Topic
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.homes import KnownHome
from trimtab.core.safety.display import shown
from trimtab.core.workspace import Workspace
from trimtab.render.text import facts, safe
from trimtab.styles.sizes import WIDE
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.feed import Feed
from trimtab.tui.known_homes import KnownHomes
from trimtab.tui.screens.overview import OverviewPane
from trimtab.tui.screens.pane import Pane
from trimtab.tui.widgets.key_line import KeyLine
from trimtab.tui.widgets.nav import Nav

if TYPE_CHECKING:
    from trimtab.tui.app import TrimtabApp
    from trimtab.tui.approvals import Approvals
    from trimtab.tui.screens.inbox import InboxPane

# Each screen's title and class. The first frame waits for none but the Overview, and for no dialog.
PANES = {
    "Overview": "overview:OverviewPane",
    "Trim": "trim:TrimPane",
    "Skills": "skills.frame:SkillsPane",
    "Merges": "merges.frame:MergesPane",
    "Inbox": "inbox:InboxPane",
    "History": "history.frame:HistoryPane",
    "Audit": "audit.frame:AuditPane",
    "Activity": "activity:ActivityPane",
    "Profiles": "compare:ComparePane",
}
NUMBERED = list(PANES)[:7]  # the others open from the Overview
_PLACES = {Topic.NEXT_PASS: "skills", Topic.RECORDS: "audit"}  # any other topic is the name of its screen
GENERAL_KEYS = (
    (f"1–{len(NUMBERED)}", "Go to a screen"),
    ("j k ↑ ↓", "Move"),
    ("pgup pgdn home end", "Move further. The mouse works too"),
    ("enter", "Open the detail at full size"),
    ("tab", "Between the list and its detail"),
    ("esc", "Back out"),
    ("ctrl+p", "Find any action"),
)


def pane_class(title: str) -> type[Pane]:
    return resolve_name(f"trimtab.tui.screens.{PANES[title]}")  # type: ignore[no-any-return]


class Dashboard(Screen[None]):
    """One home. It keeps its cursors and choices while another home is in view, but does no work then."""

    AUTO_FOCUS = ""  # each screen says where the keys go
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(  # with priority, keys that are typed ahead go to the new screen
            Binding(str(n), f"go('{title.lower()}')", f"Go to {title}", show=False, priority=True)
            for n, title in enumerate(NUMBERED, 1)
        ),
        Binding("u", "undo", "Undo", tooltip="Undo your latest change"),
        Binding("right_square_bracket", "step_profile(1)", "Go to the next profile", show=False),
        Binding("left_square_bracket", "step_profile(-1)", "Go to the previous profile", show=False),
        Binding("H", "homes", "List every home, and go to one", show=False),
        Binding("I", "choose_model", "Choose the model", show=False),
        Binding("v", "reveal", "Reveal or mask secrets", show=False),
        Binding("ctrl+t", "app.toggle_theme", "Switch between the dark and the light theme", show=False),
        Binding("ctrl+r", "reload", "Read the home again", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, workspace: Workspace, demo: bool, homes: KnownHomes) -> None:
        super().__init__()
        self.feed, self._demo = Feed(workspace, homes), demo
        self._overview = OverviewPane(self.feed)
        self.pane: Pane = self._overview
        self._panes: dict[str, Pane] = {"overview": self.pane}
        self._up_to_date: set[Pane] = set()
        self._told: str | None = None
        self._mounting = asyncio.Lock()
        self._feeding: Worker[None] | None = None

    @property
    def _app(self) -> "TrimtabApp":
        return cast("TrimtabApp", self.app)

    def compose(self) -> ComposeResult:
        yield Nav(NUMBERED, counted=("Inbox", "History", "Audit"))
        yield ContentSwitcher(self.pane, initial=self.pane.id)
        yield KeyLine()

    def on_mount(self) -> None:
        self.resume()

    def resume(self) -> None:
        if self._feeding is None:
            self._feeding = self.run_worker(self._open(), group="feed")
            self._redraw()
            self.pane.enter()

    async def pause(self) -> None:
        if feeding := self._feeding:
            self._feeding = None
            feeding.cancel()
            with suppress(WorkerCancelled):
                await feeding.wait()

    async def _open(self) -> None:
        """The first look at the home has the processor to itself. All else loads once that is painted."""
        first = None
        with suppress(TrimtabError, OSError):  # the upkeep tries again, and reports it
            await self._glimpsed(first := await asyncio.to_thread(self.feed.workspace.snapshot))
        await asyncio.to_thread(lambda: list(map(pane_class, PANES)))
        upkeep = await asyncio.to_thread(import_module, "trimtab.tui.feed_refresh")
        await upkeep.Upkeep(self.feed, self._redraw, self._stirred, self._glimpsed, self._report).run(first)

    @cached_property
    def _approvals(self) -> "Approvals":
        from trimtab.tui.approvals import Approvals

        return Approvals(self, self.feed)

    def on_resize(self) -> None:
        self._redraw()

    async def action_go(self, name: str) -> None:
        if (pane := await self._pane(name)) is not self.pane:
            self.app.clear_notifications()  # they are about the screen that is left
        self.pane = pane
        self.query_one(ContentSwitcher).current = name
        self._draw()
        self.pane.enter()

    async def _pane(self, name: str) -> Pane:
        """A screen is mounted when it is first asked for, so that a switch of profile waits for only one."""
        async with self._mounting:
            if name not in self._panes:
                pane = (await asyncio.to_thread(pane_class, name.capitalize()))(self.feed)
                await self.query_one(ContentSwitcher).add_content(pane)
                self._panes[name] = pane
        return self._panes[name]

    async def on_pane_back(self) -> None:
        if self.pane.TITLE not in NUMBERED:
            await self.action_go("overview")

    def action_undo(self) -> None:
        self._approvals.ask_to_undo()

    def action_choose_model(self) -> None:
        from trimtab.tui.model_requests import choose_again

        choose_again(self, self.feed)

    def action_reveal(self) -> None:
        self.feed.reveal = not self.feed.reveal
        self._redraw()

    def action_reload(self) -> None:
        self.feed.homes.expire()
        self.feed.reload()

    def action_quit(self) -> None:
        if unapplied := self._app.unapplied():
            from trimtab.tui.dialogs.choices import Confirm

            question = f"What you chose or edited in {unapplied} has not been applied, and will be lost."
            self.app.push_screen(Confirm("Quit?", question, "Quit", self.app.exit))
        else:
            self.app.exit()

    def with_choices(self) -> list[str]:
        """The screens that hold work which has not been applied."""
        return [pane.TITLE for pane in self._panes.values() if pane.has_choices()]

    def action_homes(self) -> None:
        from trimtab.tui.dialogs.switcher import Switcher

        chosen: list[KnownHome] = []
        self.app.push_screen(Switcher(self.feed, chosen.append), lambda _: self._leave_for(*chosen) if chosen else None)

    def action_step_profile(self, step: int) -> None:
        profiles = self.feed.homes.profiles
        if len(profiles) < 2:
            raise Refused("There is no other profile beside this one. H lists the homes of other agents.")
        here = next((n for n, known in enumerate(profiles) if known.leads_to(self.feed.workspace)), 0)
        self.action_open_profile((here + step) % len(profiles))

    def action_open_profile(self, place: int) -> None:
        self._leave_for(*self.feed.homes.profiles[place : place + 1])

    def _leave_for(self, known: KnownHome | None = None) -> None:
        if known:
            self.app.call_next(self._app.open_home, known)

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
        general = ("app.focus", "screen.copy", "step(")
        return [binding for binding in bindings if not binding.action.startswith(general) and binding.key != "escape"]

    def on_pane_approve(self, message: Pane.Approve) -> None:
        self._approvals.ask(message.proposal, message.applied, message.must_fit)

    def on_inbox_pane_approve_all(self, message: "InboxPane.ApproveAll") -> None:
        self._approvals.ask_all(message.chosen, self.pane.snapshot)

    async def on_pane_jump(self, message: Pane.Jump) -> None:
        if message.need.topic is not Topic.PROBLEMS:
            await self.action_go(_PLACES.get(message.need.topic, message.need.topic.value))
            await self.pane.go_to(message.need)
        elif survey := self.feed.survey:
            parts = [safe(problem.path, "strong") + safe(f"\n{problem.message}\n") for problem in survey.problems]
            self.app.push_screen(Notice(self.feed, "Problems with files", Group(*parts)))

    async def _glimpsed(self, snapshot: Snapshot) -> None:
        if self.pane is self._overview and self.app.is_running:
            self._overview.glimpse(snapshot)
            with suppress(TimeoutError):  # a dialog on top gets the request, and may close before it paints
                async with asyncio.timeout(0.3):  # `wait_for` can swallow the cancellation that `pause` waits on
                    await self.wait_for_refresh()

    def _stirred(self, *names: str) -> None:
        self._up_to_date -= {self._panes[name] for name in names if name in self._panes}
        self._draw()

    def _report(self, message: str) -> None:
        self.notify(shown(message), markup=False, timeout=8)  # which is safe from any thread

    def _redraw(self) -> None:
        self._up_to_date.clear()
        self._draw()

    def _draw(self) -> None:
        """Only the screen in view is drawn; the others catch up when they are shown."""
        if not self.app.is_running or self._feeding is None:
            return  # its widgets are being removed, or another home is in view
        feed, host = self.feed, self.feed.workspace.host
        words, sign = ("○ not live", "○") if feed.trouble else ("● live", "●") if feed.survey else ("reading…", "…")
        if feed.reveal or feed.workspace.read_only:
            words, sign = (f"unmasked {sign}", "!") if feed.reveal else (f"read-only {sign}", "RO")
        current = self.pane.TITLE if self.pane.TITLE in NUMBERED else "Overview"
        self.query_one(Nav).draw(current, feed.counts, "demo" if self._demo else host.name, host.profile, (words, sign))
        if feed.trouble and feed.trouble != self._told:
            self.notify(shown(feed.trouble), severity="error", markup=False)
        self._told = feed.trouble
        if feed.survey and self.pane not in self._up_to_date:
            self._up_to_date.add(self.pane)
            self.pane.show(feed.survey)
