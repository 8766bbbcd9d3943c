"""The top line: the screens, and which home this is. A tab keeps its place whatever is shown in it."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import events

from trimtab.core.safety.display import excerpt
from trimtab.render.text import line, safe
from trimtab.tui.widgets.rich_text import Readout

_ROOMY = 110  # columns, from which a tab has a count and not only a dot


class Nav(Readout):
    _shown: object = None

    def __init__(self, titles: Sequence[str], counted: Sequence[str]) -> None:
        """Those that are `counted` keep room for a count."""
        super().__init__()
        self._titles, self._counted = titles, counted

    def draw(self, current: str, counts: Mapping[str, int], host: str, profile: str, state: Sequence[str]) -> None:
        """`state` is in words, and then as a sign for where there is no room for those."""
        width = self.app.size.width
        if self._shown == (shown := (current, counts, host, profile, state, width)):
            return
        self._shown, roomy, tabs = shown, width >= _ROOMY, Text(no_wrap=True, overflow="crop")
        for number, title in enumerate(self._titles, 1):
            waiting = counts.get(title, 0)
            mark = f"•{min(waiting, 99) if roomy else ''}" if waiting else ""
            room = (4 if roomy else 1) if title in self._counted else int(roomy)
            tab = Text.assemble((f" {number} ", "muted"), title, (mark.ljust(room), "warn"), meta={"go": title.lower()})
            if title == current:
                tab.stylize("current", int(not roomy), len(tab.plain.rstrip()) + int(roomy))
            tabs += tab
        status = safe(f" {state[0] if roomy else state[1]} ", "muted")
        room = width - tabs.cell_len - status.cell_len - 1
        place = line(excerpt(profile, 200), "strong")
        place = safe(f"{host} · ", "muted") + place if place.cell_len + len(host) + 3 <= room else place
        place.truncate(max(room, 1), overflow="ellipsis")
        place.align("right", room + 1)
        place.apply_meta({"go": ""})
        self.show(tabs + place + status, resize=False)

    async def on_click(self, event: events.Click) -> None:
        if (name := event.style.meta.get("go")) is not None:
            await self.run_action(f"screen.go('{name}')" if name else "screen.homes")
