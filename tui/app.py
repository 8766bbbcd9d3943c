"""The application object, which only wires things together."""

import asyncio
import gc
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.resources import files
from typing import Any

from textual import events
from textual.actions import ActionParseResult
from textual.app import App, SystemCommand
from textual.command import CommandPalette
from textual.dom import DOMNode
from textual.screen import Screen

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.homes import KnownHome, homes_around
from trimtab.core.safety.display import shown
from trimtab.core.workspace import Workspace
from trimtab.tui.screens.dashboard import Dashboard
from trimtab.tui.stray_typing import StrayTyping

_STYLESHEETS = ("tones", "frame", "screens", "dialogs")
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
        self._demo, self._list_homes = demo, list_homes or partial(homes_around, workspace)
        self.dashboard = Dashboard(workspace, demo, self._list_homes)
        self.typing = StrayTyping()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded and self.screen_stack:
            self.typing.note(event, self.screen)
        await super().on_event(event)

    def action_command_palette(self) -> None:
        """A dialog may have opened over the palette, and there can be only one."""
        if not any(isinstance(screen, CommandPalette) for screen in self.screen_stack):
            super().action_command_palette()

    def on_mount(self) -> None:
        self.push_screen(self.dashboard)
        if not self.is_headless:
            self.schedule_collections()

    def schedule_collections(self) -> None:
        self.set_timer(_STARTED, _collect_in_small_steps)
        self.set_interval(_BETWEEN_COLLECTIONS, lambda: gc.collect())  # a timer cannot call a builtin

    async def on_dashboard_left(self, message: Dashboard.Left) -> None:
        told = await asyncio.to_thread(message.workspace.recover_on_opening)
        await self.dashboard.close()
        self.dashboard = Dashboard(message.workspace, self._demo, self._list_homes)
        self.clear_notifications()
        await self.switch_screen(self.dashboard)
        for text in told:
            self.notify(shown(text), severity="warning", markup=False)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.dashboard:
            for binding in self.dashboard.actions():
                owner = self.dashboard.active_bindings[binding.key].node
                run = partial(self.run_action, binding.action, owner)
                yield SystemCommand(
                    binding.tooltip or binding.description, f"Key: {self.get_key_display(binding)}", run
                )
        yield SystemCommand("Change the theme", "Dark, light and others", self.action_change_theme)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """An action that cannot be done raises an error that says why."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except TrimtabError as error:
            self.clear_notifications()
            self.notify(shown(str(error)), severity="warning", markup=False)
            return True
