"""The bottom line: the keys that work here. Textual's footer makes a widget for each, which slows every switch."""

from rich.text import Text
from textual import events

from trimtab.tui.widgets.rich_text import Readout


class KeyLine(Readout):
    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._list_keys())

    def _list_keys(self) -> None:
        line = Text(no_wrap=True, overflow="crop")
        shown = (active.binding for active in self.screen.active_bindings.values() if active.binding.show)
        for binding in shown:
            key = (f" {self.app.get_key_display(binding)}", "accent")
            line.append(Text.assemble(key, f" {binding.description} ", meta={"key": binding.key}))
        self.show(line, resize=False)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
