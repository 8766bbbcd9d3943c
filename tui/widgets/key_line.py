"""The bottom line: the keys that work here. Textual's footer makes a widget for each, which slows every switch."""

from itertools import groupby

from rich.text import Text
from textual import events

from trimtab.tui.widgets.rich_text import Readout


class KeyLine(Readout):
    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._list_keys())

    def _list_keys(self) -> None:
        line = Text(no_wrap=True, overflow="crop")
        shown = (active.binding for active in self.screen.active_bindings.values() if active.binding.show)
        for label, bindings in groupby(shown, lambda binding: (binding.group or binding).description):
            for binding in bindings:
                clickable = {"key": binding.key}
                line.append(Text.assemble((self.app.get_key_display(binding), "accent"), meta=clickable))
            line.append(Text.assemble(f" {label}  ", meta=clickable))
        self.show(line, resize=False)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
