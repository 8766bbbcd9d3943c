"""The bottom line: the keys that work here. Textual's footer makes a widget for each, which slows every switch."""

from rich.style import Style
from rich.text import Text
from textual import events

from trimtab.tui.widgets.toned import Readout


class KeyLine(Readout):
    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._list_keys())

    def _list_keys(self) -> None:
        line = Text(no_wrap=True, overflow="crop")
        for binding in (active.binding for active in self.screen.active_bindings.values() if active.binding.show):
            key = Text.assemble((self.app.get_key_display(binding), "accent"), f" {binding.description}  ")
            key.stylize(Style.from_meta({"key": binding.key}))
            line.append(key)
        self.show(line, resize=False)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
