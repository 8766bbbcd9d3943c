"""The top line: the screens, and which home this is."""

from collections.abc import Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

_ROOMY = 112  # columns
_SHORT = {"Overview": "Over", "History": "Hist", "Activity": "Act", "Curator": "Cur"}


class Tab(Label):
    async def on_click(self) -> None:
        await self.run_action(f"screen.go('{self.name}')")


class Whereabouts(Label):
    async def on_click(self) -> None:
        await self.run_action("screen.homes")


class Nav(Horizontal):
    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self._titles = titles
        self._shown: object = None

    def compose(self) -> ComposeResult:
        for name in self._titles:
            yield Tab(name=name, markup=False)
        yield Whereabouts(id="whereabouts", markup=False)
        yield Label(id="state", markup=False)
        yield Label(id="brief", markup=False)

    def show(self, current: str, badges: Mapping[str, int], whereabouts: str, state: str, brief: str) -> None:
        """`brief` stands for the state where there is no room for it."""
        if self._shown == (shown := (current, badges, whereabouts, state, brief, self.app.size.width)):
            return
        self._shown = shown
        for number, (tab, (name, title)) in enumerate(zip(self.query(Tab), self._titles.items(), strict=True), 1):
            badge = f" ({badges[name]})" if badges.get(name) else ""
            short = title if name == current or self.app.size.width >= _ROOMY else _SHORT.get(title, title)
            tab.update(Text.assemble((str(number), "bold"), f" {short}{badge}"))
            tab.set_class(name == current, "-current")
        self.query_one("#whereabouts", Label).update(whereabouts)
        self.query_one("#state", Label).update(state)
        self.query_one("#brief", Label).update(brief)
