"""Ways to a smaller or a clearer index."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from typing import ClassVar

from msgspec import Struct
from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.index.candidates import Candidate, disable_candidates, propose_disables
from trimtab.core.index.descriptions import by_rules, in_need, propose_descriptions
from trimtab.core.survey import Survey
from trimtab.core.text.words import count
from trimtab.core.umbrellas.families import find_families
from trimtab.render.skills import as_the_model_sees, index_cost
from trimtab.render.text import Hanging, line, safe
from trimtab.tui.dialogs.choices import ChooseSeveral
from trimtab.tui.feed import Feed
from trimtab.tui.screens.skills.tuning import Tuning
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.rich_text import Readout
from trimtab.tui.widgets.row_list import Column

_COMBINED = (
    "These become one skill, an umbrella, with one line in the index. Each keeps its full text inside it, and the "
    "agent opens the one that it needs."
)


class Remedy(Enum):
    DISABLE = auto()
    UMBRELLA = auto()
    DESCRIBE = auto()


class Suggestion(Struct, frozen=True):
    remedy: Remedy
    title: str
    skills: Sequence[Skill]
    saving: int = 0
    reasons: dict[str, str] = {}  # by a skill's key
    umbrella: str = ""
    is_guess: bool = False


class SavingsPane(SlowListPane[Suggestion]):
    TITLE = "Smaller index"
    HELP = (
        "The index is the list of skills that the model gets on every turn. A disabled skill leaves it, and keeps its "
        "files. Related skills can be combined into one, an umbrella, which takes one line and holds each whole."
        " Merges (4) shorten "
        "it too.\n\n"
        "a lets you choose the skills or edit the description, and then asks for approval. i has the model write "
        "the descriptions."
    )
    EMPTY = "There is nothing to suggest. In the catalog, x disables any skill and U makes an umbrella."
    CAPTION = "Suggestions"
    COLUMNS = (Column("Saves", "10,000", right=True), Column("Skills", right=True), Column("Suggestion", grows=True))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "apply", "Apply…"),
        Binding("i", "improve", "Model", tooltip="Have the model write the description"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._total, self._tuning = Readout(id="total"), Tuning(self)

    def compose(self) -> ComposeResult:
        yield self._total
        yield from super().compose()

    def gather(self, snapshot: Snapshot) -> Sequence[Suggestion]:
        host, found = self.feed.workspace.host, []
        candidates, whole = disable_candidates(host, snapshot), len(host.index_text(snapshot.listed, snapshot))
        for is_guess, title in (
            (False, "Disable unused or doubled skills"),
            (True, "A guess: disable skills that may be unused"),
        ):
            reasons = {each.skill.key: each.reason for each in candidates if each.is_guess is is_guess}
            staying = [skill for skill in snapshot.listed if skill.key not in reasons]
            going = [skill for skill in snapshot.listed if skill.key in reasons]
            found.append(
                Suggestion(
                    Remedy.DISABLE,
                    title,
                    going,
                    whole - len(host.index_text(staying, snapshot)),
                    reasons,
                    is_guess=is_guess,
                )
            )
        for family in find_families(host, snapshot):
            title = f"Combine related skills into one: {family.name}"
            how = dict.fromkeys((skill.key for skill in family.members), _COMBINED)
            found.append(Suggestion(Remedy.UMBRELLA, title, family.members, family.saving, how, family.name))
        unclear = in_need(snapshot)
        how = {skill.key: "a rewrites the few whose own words will do. i has a model write all." for skill in unclear}
        found.append(Suggestion(Remedy.DESCRIBE, "Rewrite descriptions that are cut short or alike", unclear, 0, how))
        return [suggestion for suggestion in found if suggestion.skills]

    def show(self, survey: Survey) -> None:
        super().show(survey)
        rows = self.rows(survey)
        disables = [row for row in rows if row.remedy is Remedy.DISABLE]
        disabled = {skill.key for row in disables for skill in row.skills}
        others = [row for row in rows if disabled.isdisjoint(skill.key for skill in row.skills)]
        saving = sum(row.saving for row in (*disables, *others))
        guessed = any(row.is_guess for row in disables)
        total = f" · can save {saving:,}{', with guesses' if guessed else ''}" if saving else ""
        self._total.show(index_cost(survey.snapshot) + safe(total, "good"))

    def has_choices(self) -> bool:
        return bool(self._tuning.drafts)

    def cells(self, row: Suggestion) -> Sequence[Text | str]:
        return [f"{row.saving:,}" if row.saving else "–", f"{len(row.skills):,}", line(row.title)]

    def key(self, row: Suggestion) -> Hashable:
        return row.title

    def describe(self, row: Suggestion, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        def build() -> RenderableType:
            parts: list[RenderableType] = []
            for reason in dict.fromkeys(row.reasons.get(skill.key, "") for skill in row.skills):
                alike = [skill for skill in row.skills if row.reasons.get(skill.key, "") == reason]
                parts += [safe(reason, "warn")] if reason else []
                parts.append(Hanging([(as_the_model_sees(skill, ""),) for skill in alike]))
            return Group(*parts)

        return count(len(row.skills), "skill"), build

    async def action_apply(self) -> None:
        row, workspace, snapshot = self.selected(), self.feed.workspace, self.snapshot
        if row.remedy is Remedy.UMBRELLA:
            self._tuning.edit_umbrella(row.umbrella, row.skills)
        elif row.remedy is Remedy.DESCRIBE:
            nothing = "Their own words will not do. Press i to ask the model, or D in the catalog to write one."
            await self.offer(
                lambda: propose_descriptions(workspace, snapshot, by_rules(workspace, snapshot, row.skills)), nothing
            )
        else:

            def keep(keys: list[str]) -> None:
                chosen = [
                    Candidate(skill, row.reasons[skill.key], row.is_guess) for skill in row.skills if skill.key in keys
                ]
                if not chosen:
                    raise Refused("Choose at least one, or press * for all.")
                self.post_message(self.Approve(propose_disables(workspace, snapshot, chosen, guesses=True)))

            options = [(as_the_model_sees(skill).plain, skill.key, not row.is_guess) for skill in row.skills]
            self.app.push_screen(ChooseSeveral("Which skills are to be disabled?", options, keep))

    def action_improve(self) -> None:
        row = self.selected()
        if row.remedy is Remedy.DISABLE:
            raise Refused("Disabling needs no model. Press a.")
        if row.remedy is Remedy.UMBRELLA:
            self._tuning.ask_for_umbrella(row.umbrella, row.skills)
        else:
            self._tuning.ask_for_descriptions(row.skills)
