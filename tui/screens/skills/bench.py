"""The test bench: which skill does a request lead to?"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.changes.decisions import save_case
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.bench import BenchResult, Contender, Miss, contenders, pick_by_model, run_bench
from trimtab.core.index.model_picks import SENT
from trimtab.core.skills.lookup import find_skill
from trimtab.core.survey import Survey
from trimtab.render.bench import bench_headline, miss_view, score_bar, thefts_view
from trimtab.render.findings import STAND_IN
from trimtab.render.skills import as_the_model_sees, skill_detail
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.skills.tuning import Tuning
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

_CONTENDERS = 20
_RACE = (Column("Score", "x" * 15), Column("What the model sees", grows=True))
_MISSES = (Column("Expected", "x" * 20), Column("Picked", "x" * 20), Column("Request", grows=True))


class BenchPane(SlowListPane[Miss | Contender]):
    TITLE = "Test picks"
    HELP = (
        "Which skill would the agent pick? Press / and type what a user might ask, and the skills are ranked for "
        "it. If the wrong one comes first, go to the right one and press D to reword its description. The model "
        "sees only the start of that. s saves the request, so that later changes are checked against it.\n\n"
        "With no request, the list has the wrong picks among your saved requests, what was said before the agent "
        "loaded a skill, and the skills' own “when to use” lines.\n\n"
        f"{STAND_IN} i has the model pick instead."
    )
    EMPTY = "No request goes astray. Press / to try one of your own."
    NO_MATCH = "No skill's name or description shares a word with that request."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Request", tooltip="Type a request", priority=True),
        Binding("s", "save", "Save", tooltip="Save the request, with the skill that it should lead to"),
        Binding("D", "describe", "Edit description", tooltip="Edit this skill's description"),
        Binding("i", "improve", "Model", tooltip="Have the model pick"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.filter.placeholder = "What might a user ask? Enter keeps it, Esc clears it."
        self._score, self._tuning = Readout(id="score"), Tuning(self)
        self._result: BenchResult | None = None
        self._by_model: tuple[object, BenchResult] | None = None  # with the index that it picked from

    @property
    def _request(self) -> str:
        return self.filter.value.strip()

    def compose(self) -> ComposeResult:
        yield self._score
        yield from super().compose()

    def gather(self, snapshot: Snapshot) -> Sequence[Miss]:
        is_current = self._by_model and self._by_model[0] == _lines(snapshot)
        self._result = self._by_model[1] if self._by_model and is_current else run_bench(self.feed.workspace, snapshot)
        return self._result.misses

    def show(self, survey: Survey) -> None:
        super().show(survey)
        headline = bench_headline(self._result) if self._result else Text()
        self._score.show(safe(STAND_IN, "muted") if self._request else headline)

    def columns(self) -> Sequence[Column]:
        return _RACE if self._request else _MISSES

    def filtered(self, rows: Sequence[Miss | Contender], query: str) -> Sequence[Miss | Contender]:
        return contenders(self.snapshot, self._request, _CONTENDERS) if self._request else rows

    def empty(self) -> str:
        return self.NO_MATCH if self._request else super().empty()

    def caption(self) -> str:
        return "Best fit first" if self._request else "Wrong picks · / tries a request of your own"

    def cells(self, row: Miss | Contender) -> Sequence[Text | str]:
        if isinstance(row, Miss):
            return [
                line(row.wanted.name, "strong"),
                line(row.got.name if row.got else "no skill", "warn"),
                line(row.request.text),
            ]
        best = self.list.rows[0]
        return [score_bar(row, best if isinstance(best, Contender) else row), as_the_model_sees(row.skill, "")]

    def key(self, row: Miss | Contender) -> Hashable:
        return row.request if isinstance(row, Miss) else (self._request, row.skill.key)

    def describe(self, row: Miss | Contender, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        if isinstance(row, Contender):
            return row.skill.name, partial(skill_detail, row.skill, survey.snapshot, self.feed.reveal)
        thefts = [Text(), thefts_view(self._result)] if self._result and self._result.thefts else []
        return f"Meant for {row.wanted.name}", lambda: Group(miss_view(row), *thefts)

    def on_input_changed(self) -> None:
        self.list.go_to(0)

    def action_describe(self) -> None:
        self._tuning.edit_description(_skill_of(self.selected()))

    def action_save(self) -> None:
        if not (request := self._request):
            raise Refused("Press / and type a request first.")

        def keep(name: str) -> None:
            save_case(self.feed.workspace, request, find_skill(self.snapshot.skills, name).name)
            self._by_model = None
            self.gather_again()

        start = _skill_of(self.list.current).name if self.list.current else ""
        self.app.push_screen(QuestionDialog("Save the request", "Which skill should it lead to?", start, keep))

    def action_improve(self) -> None:
        workspace, snapshot = self.feed.workspace, self.snapshot

        def take_pick(picks: list[Contender] | None) -> str:
            return "No pick." if picks is None else f"The model picks {picks[0].skill.name if picks else 'no skill'}."

        def take_result(result: BenchResult) -> str:
            self._by_model = _lines(snapshot), result
            self.gather_again()
            return bench_headline(result).plain

        if self._request:
            consult(
                self, self.feed, snapshot, SENT, partial(pick_by_model, workspace, snapshot, self._request), take_pick
            )
        else:
            consult(self, self.feed, snapshot, SENT, partial(run_bench, workspace, snapshot), take_result)


def _skill_of(row: Miss | Contender) -> Skill:
    return row.wanted if isinstance(row, Miss) else row.skill


def _lines(snapshot: Snapshot) -> object:
    return [(skill.key, skill.index) for skill in snapshot.listed]
