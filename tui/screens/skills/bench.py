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
from trimtab.core.domain.evidence import RequestSource
from trimtab.core.domain.skills import EDITING, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.bench import BenchResult, Contender, Miss, contenders, pick_by_model, run_bench
from trimtab.core.index.fixes import Goal, can_disable, can_edit, fixable_first
from trimtab.core.index.model_picks import SENT
from trimtab.core.index.switches import propose_switch
from trimtab.core.survey import Survey
from trimtab.render.bench import bench_headline, limit_mark, miss_view, place_bar, thefts_view
from trimtab.render.findings import STAND_IN
from trimtab.render.skills import as_the_model_sees, skill_detail
from trimtab.render.text import line, safe
from trimtab.tui.dialogs.skill_picker import SkillPicker
from trimtab.tui.feed import Feed
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.skills.tuning import Tuning
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

_CONTENDERS = 20
_RACE = (Column("Place", "x" * 15), Column("What the model sees", grows=True))
_MISSES = (Column("Expected", "x" * 20), Column("Picked", "x" * 20), Column("Request", grows=True))


class BenchPane(SlowListPane[Miss | Contender]):
    TITLE = "Test picks"
    HELP = (
        "Which skill would the agent pick? Press / and type what a user might ask, and the skills are ranked for "
        "it. If the wrong one comes first, press s and choose the right one. That saves the request, so that later "
        "changes are checked against it, and opens the skill's description. The model sees only the start of that.\n\n"
        "With no request, the list has the wrong picks among your saved requests, what was said before the agent "
        "loaded a skill, and the skills' own “when to use” lines. Those that you can fix come first. D edits the "
        "expected skill. If that is read-only, e edits the skill that was picked instead, and x disables it.\n\n"
        f"{STAND_IN} i has the model pick instead."
    )
    EMPTY = "No request goes astray. Press / to try one of your own."
    NO_MATCH = "No skill's name or description shares a word with that request."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Request", tooltip="Type a request", priority=True),
        Binding(
            "s", "choose", "Right skill…", tooltip="Choose the skill that your request should lead to, and save it"
        ),
        Binding("D", "describe", "Edit description", tooltip="Edit this skill's description"),
        Binding("e", "describe_picked", "Edit the description of the skill that was picked instead", show=False),
        Binding("x", "disable_picked", "Disable the skill that was picked instead", show=False),
        Binding("i", "improve", "Model", tooltip="Have the model pick"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self.filter.placeholder = "What might a user ask? Enter keeps it, Esc clears it."
        self._score, self._tuning = Readout(id="score"), Tuning(self)
        self._meant: dict[str, str] = {}  # the name of the skill that was chosen for each typed request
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
        return fixable_first(self._result.misses)

    def show(self, survey: Survey) -> None:
        super().show(survey)
        self._show_headline()

    def has_choices(self) -> bool:
        return bool(self._tuning.drafts)

    def columns(self) -> Sequence[Column]:
        return _RACE if self._request else _MISSES

    def filtered(self, rows: Sequence[Miss | Contender], query: str) -> Sequence[Miss | Contender]:
        if not self._request:
            return rows
        field, meant = contenders(self.snapshot, self._request, len(self.snapshot.skills)), self._meant_skill()
        rest = [row for row in field[_CONTENDERS:] if row.skill == meant]
        unmatched = [Contender(meant, 0)] if meant and all(row.skill != meant for row in field) else []
        return [*field[:_CONTENDERS], *rest, *unmatched]

    def empty(self) -> str:
        return self.NO_MATCH if self._request else super().empty()

    def caption(self) -> str:
        return "Best fit first" if self._request else "Wrong picks · / tries a request of your own"

    def cells(self, row: Miss | Contender) -> Sequence[Text | str]:
        if isinstance(row, Miss):
            return [
                line(row.wanted.name, "strong"),
                line(row.got.name if row.got else "no skill", "warn"),
                limit_mark(row.wanted) + line(row.request.text),
            ]
        is_meant = row.skill.name == self._meant.get(self._request)
        marks = safe("expected  " if is_meant else "", "good") + limit_mark(row.skill)
        return [place_bar(row, self._field()), marks + as_the_model_sees(row.skill, "")]

    def key(self, row: Miss | Contender) -> Hashable:
        return row.request if isinstance(row, Miss) else (self._request, row.skill.key)

    def describe(self, row: Miss | Contender, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        if isinstance(row, Contender):
            return row.skill.name, partial(skill_detail, row.skill, survey.snapshot, self.feed.reveal)
        thefts = [Text(), thefts_view(self._result)] if self._result and self._result.thefts else []
        return f"Meant for {row.wanted.name}", lambda: Group(miss_view(row, _advice(row.wanted, row.got)), *thefts)

    def hints(self, row: Miss | Contender) -> str:
        return "x: disable" if isinstance(row, Contender) and row.skill.name != self._meant.get(self._request) else ""

    def on_descendant_focus(self) -> None:
        self._show_headline()

    def on_input_changed(self) -> None:
        self.list.go_to(0)

    def action_describe(self) -> None:
        row = self.selected()
        if isinstance(row, Miss):
            self._edit(row.wanted, row.got, Goal(row.request.text, row.wanted.name))
        elif (meant := self._meant_skill()) and meant != row.skill:
            self.action_describe_picked()
        else:
            self._edit(row.skill, self._ahead_of(row.skill), Goal(self._request, row.skill.name))

    def action_describe_picked(self) -> None:
        row, picked = self.selected(), self._picked()
        if reason := picked.barred(*EDITING):
            instead = " Press x to disable it." if can_disable(picked) else ""
            raise Refused(f"{picked.name} cannot be edited: {reason}.{instead}")
        if isinstance(row, Miss):
            self._tuning.edit_description(picked, Goal(row.request.text, row.wanted.name))
        else:
            self._tuning.edit_description(picked, Goal(self._request, self._meant.get(self._request, row.skill.name)))

    async def action_disable_picked(self) -> None:
        await self.offer(partial(propose_switch, self.feed.workspace, self.snapshot, [self._picked()], False))

    def action_choose(self) -> None:
        row, request = self.list.current, self._request
        if isinstance(row, Miss) and row.request.source is RequestSource.SAVED:
            request = row.request.text
        if not request:
            raise Refused("Press / and type a request first. To fix the wrong pick under the cursor, press D.")

        def keep(skill: Skill) -> None:
            if not skill.index.cost:
                raise Refused(f"The model is not told of {skill.name}. The Catalog says why, and x there enables it.")
            save_case(self.feed.workspace, request, skill.name)
            self._meant[request], self._by_model = skill.name, None
            self.set_filter(request)
            self.gather_again()
            self.app.call_later(self._go_on_to, skill)

        first = [row.skill] if isinstance(row, Contender) else []
        by_name = sorted((skill for skill in self.snapshot.skills if skill.live), key=lambda skill: skill.name)
        skills = {skill.key: skill for skill in (*first, *(rival.skill for rival in self._field()), *by_name)}
        self.app.push_screen(SkillPicker(request, list(skills.values()), keep))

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

    def _show_headline(self) -> None:
        if not self._request:
            self._score.show(bench_headline(self._result) if self._result else Text())
            return
        keys, meant = "Enter, then s," if self.filter.has_focus else "s", self._meant_skill()
        field = self._field()
        if meant is None:
            step = safe(f"Not the right skill? Press {keys} to choose it.", "strong")
        elif field and field[0].skill == meant and field[0].score and not self._ahead_of(meant):
            step = safe(f"Saved as a test, and {meant.name} comes 1st.", "good")
        else:
            step = safe(f"Saved as a test. {_advice(meant, self._ahead_of(meant))}", "strong")
        self._score.show(Group(step, safe(STAND_IN, "muted")))

    def _field(self) -> list[Contender]:
        return [row for row in self.list.rows if isinstance(row, Contender)]

    def _meant_skill(self) -> Skill | None:
        name = self._meant.get(self._request)
        return next((skill for skill in self.snapshot.listed if skill.name == name), None) if name else None

    def _ahead_of(self, skill: Skill) -> Skill | None:
        """The best of the other skills that fit the typed request at least as well."""
        own = next((row.score for row in self._field() if row.skill == skill), 0)
        return next((row.skill for row in self._field() if row.skill != skill and row.score and row.score >= own), None)

    def _picked(self) -> Skill:
        """The skill that is in the way: in a ranking, the one under the cursor, unless that is the expected one."""
        row = self.selected()
        if isinstance(row, Miss):
            picked = row.got
        else:
            picked = self._ahead_of(row.skill) if row.skill == self._meant_skill() else row.skill
        if picked is None:
            raise Refused("No other skill was picked for this request.")
        return picked

    def _go_on_to(self, skill: Skill) -> None:
        self.list.go_to(next((index for index, row in enumerate(self._field()) if row.skill == skill), 0))
        if can_edit(skill):
            self._tuning.edit_description(skill, Goal(self._request, skill.name))

    def _edit(self, wanted: Skill, picked: Skill | None, goal: Goal) -> None:
        if not can_edit(wanted):
            is_known = isinstance(self.list.current, Miss) or wanted == self._meant_skill()
            unknown = f"{_read_only(wanted)} Press s to choose the right skill, or x to disable this one."
            raise Refused(_advice(wanted, picked) if is_known else unknown)
        self._tuning.edit_description(wanted, goal)


def _read_only(skill: Skill) -> str:
    return f"{skill.name} cannot be edited: {skill.barred(*EDITING)}."


def _advice(wanted: Skill, picked: Skill | None) -> str:
    if can_edit(wanted):
        return f"Press D to edit the description of {wanted.name}."
    if picked and can_edit(picked):
        disable = ", or x to disable it" if can_disable(picked) else ""
        return f"{_read_only(wanted)} Press e to edit {picked.name}, which was picked instead{disable}."
    if picked and can_disable(picked):
        return f"{_read_only(wanted)} Press x to disable {picked.name}, which was picked instead."
    return f"{_read_only(wanted)} Name it when you ask the agent, or press i to see if the model finds it anyway."


def _lines(snapshot: Snapshot) -> object:
    return [(skill.key, skill.index) for skill in snapshot.listed]
