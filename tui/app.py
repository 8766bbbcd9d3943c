"""The application object, which only wires things together."""

import asyncio
import gc
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.resources import files
from typing import Any

from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.screen import Screen

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.last_look import note_look
from trimtab.core.homes import KnownHome, homes_around, key_of
from trimtab.core.safety.display import shown
from trimtab.core.workspace import Workspace
from trimtab.styles.themes import DARK, LIGHT
from trimtab.tui.known_homes import KnownHomes
from trimtab.tui.screens.dashboard import Dashboard
from trimtab.tui.theme_choice import remember_theme, remembered_theme

_STYLESHEETS = ("tones", "frame", "overview", "screens", "dialogs")
_STARTED, _BETWEEN_COLLECTIONS = 4, 120  # seconds


def _collect_in_small_steps() -> None:
    """A large collection holds up a key, so those are left to a timer. The code that has loaded is never garbage."""
    gc.freeze()
    gc.set_threshold(2000, 5, 1_000_000)


class TrimtabApp(App[None]):
    TITLE = "Trimtab"

    def __init__(
        self, workspace: Workspace, demo: bool = False, list_homes: Callable[[], list[KnownHome]] | None = None
    ) -> None:
        super().__init__(css_path=[str(files("trimtab.styles") / f"{name}.tcss") for name in _STYLESHEETS])
        self._demo, self._homes = demo, KnownHomes(list_homes or partial(homes_around, workspace))
        self.dashboard = Dashboard(workspace, demo, self._homes)
        self._dashboards = {key_of(workspace): self.dashboard}
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = remembered if (remembered := remembered_theme()) in self.available_themes else DARK.name

    def action_command_palette(self) -> None:
        """A dialog may have opened over the palette, and there can be only one."""
        if not any(isinstance(screen, CommandPalette) for screen in self.screen_stack):
            super().action_command_palette()

    def on_mount(self) -> None:
        self.push_screen(self._installed(self.dashboard))
        self.watch(self, "theme", remember_theme, init=False)
        if not self.is_headless:
            self.schedule_collections()

    def schedule_collections(self) -> None:
        self.set_timer(_STARTED, _collect_in_small_steps)
        self.set_interval(_BETWEEN_COLLECTIONS, lambda: gc.collect())  # a timer cannot call a builtin

    def on_unmount(self) -> None:
        """All that a dashboard had shown counts as looked at. What has happened in a paused one since does not."""
        for feed in (dashboard.feed for dashboard in self._dashboards.values()):
            if feed.survey and feed.news is not None:
                seen = (event.seen for event in feed.survey.record.recorded)
                note_look(feed.workspace, max([feed.survey.snapshot.taken, *seen]))

    def action_toggle_theme(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def unapplied(self) -> str:
        """Where there is work that quitting would lose."""
        return " and ".join(
            title if dashboard is self.dashboard else f"{title} of {dashboard.feed.workspace.host.profile}"
            for dashboard in self._dashboards.values()
            for title in dashboard.with_choices()
        )

    async def open_home(self, known: KnownHome) -> None:
        """Show another home, on the same screen as this one."""
        left, told = self.dashboard, list[str]()
        if known.leads_to(left.feed.workspace):
            return
        if known.key not in self._dashboards:
            try:
                workspace = known.open(left.feed.workspace.read_only)
            except TrimtabError as error:
                self.notify(shown(str(error)), severity="error", markup=False)
                return
            told = await asyncio.to_thread(workspace.recover_on_opening)
            self._dashboards[known.key] = self._installed(Dashboard(workspace, self._demo, self._homes))
        if self.screen is not left or any(
            worker.group == "approve" and not worker.is_finished for worker in self.workers
        ):
            return  # a dialog is open or on its way, and would seem to be about the other home
        self.dashboard = self._dashboards[known.key]
        self.clear_notifications()
        await self.switch_screen(self.dashboard)
        await left.pause()
        self.dashboard.resume()
        await self.dashboard.action_go(left.pane.TITLE.lower())
        for text in told:
            self.notify(shown(text), severity="warning", markup=False)

    def _installed(self, dashboard: Dashboard) -> Dashboard:
        """Textual keeps an installed screen when another takes its place."""
        self.install_screen(dashboard, f"home-{id(dashboard)}")
        return dashboard

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.dashboard:
            for binding in self.dashboard.actions():
                owner = self.dashboard.active_bindings[binding.key].node
                run = partial(self.run_action, binding.action, owner)
                yield SystemCommand(
                    binding.tooltip or binding.description, f"Key: {self.get_key_display(binding)}", run
                )
        yield SystemCommand("Choose another theme", "Besides Trimtab's own two", self.action_change_theme)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """An action that cannot be done raises an error that says why."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except KeyError:
            if not str(action).startswith("command_list('page_"):
                raise
            return True  # Textual's palette fails on PageUp and PageDown while it lists nothing
        except TrimtabError as error:
            self.clear_notifications()
            self.notify(shown(str(error)), severity="warning", markup=False)
            return True
