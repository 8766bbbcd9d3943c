"""Tell a word that is typed at the dashboard from keys that are pressed on purpose."""

import time

from textual import events
from textual.screen import Screen
from textual.widgets import Input, TextArea

READING_TIME = 0.5  # seconds. An answer that comes sooner was typed before its question could be seen
_PAUSE = 2  # seconds of quiet, which end a word unless a dialog is open


class StrayTyping:
    """A letter that does nothing shows that the keys are a word. Any key that is no character ends the word."""

    def __init__(self) -> None:
        self.seen, self._last = False, 0.0

    def note(self, key: events.Key, screen: Screen[object]) -> None:
        paused, self._last = time.monotonic() - self._last > _PAUSE, time.monotonic()
        if not key.is_printable or (paused and not screen.is_modal):
            self.seen = False
        if key.is_printable and key.key not in screen.active_bindings:
            self.seen |= not isinstance(screen.focused, Input | TextArea)
