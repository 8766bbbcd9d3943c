"""Entries and skills by profile, and the way to bring their copies into line."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.binding import Binding, BindingType

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.skills import open_file, propose_edit
from trimtab.core.profiles.batch import Request
from trimtab.core.profiles.comparison import Compared, compare, holders_of
from trimtab.core.profiles.entries import ComparedEntry
from trimtab.core.profiles.entry_requests import entry_editing
from trimtab.core.profiles.siblings import Profile, find_profiles, read_profiles
from trimtab.core.profiles.skill_requests import skill_editing
from trimtab.core.survey import Survey
from trimtab.core.text.words import fold
from trimtab.render.comparison import LEGEND, comparison_view, headings, kind_of, letter, mark, title_of
from trimtab.render.text import line, safe
from trimtab.tui.copying import approve_request, copy_entries, copy_skills, current_profiles, start
from trimtab.tui.dialogs.choices import ChooseOne
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.feed import Feed
from trimtab.tui.screens.slow_list import SlowListPane
from trimtab.tui.widgets.row_list import Column

_NAME_WIDTH = 18
_KIND = Column("Kind", "memory", optional=True)


class ComparePane(SlowListPane[Compared]):
    TITLE = "Profiles"
    HELP = (
        "Every entry and skill, with a column for each profile. The open profile is first. Those whose copies differ "
        f"are at the top, and the detail shows how.\n\n{LEGEND}   ? cannot be read\n\n"
        "C copies one to other profiles. e makes one edit in every profile that has the same text. You see every "
        "change before it is made. Each profile keeps its own History: to undo there, press H and open it, then "
        "press u. ctrl+r reads the other profiles again."
    )
    EMPTY = "No profile has an entry or a skill."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "Filter", show=False, priority=True),
        Binding("C", "copy", "Copy to…", tooltip="Copy this to other profiles"),
        Binding("e", "edit", "Edit everywhere", tooltip="Edit this in every profile that has the same text"),
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__(feed)
        self._profiles: list[Profile] = []
        self._names: list[str] = []  # of the profiles that the list has a column for
        self._headings: list[str] = []
        self._unsaved: dict[str, str] = {}  # by the text that was edited

    def gather(self, snapshot: Snapshot) -> Sequence[Compared]:
        profiles = read_profiles(self.feed.workspace, snapshot)
        if len(profiles) == 1:
            raise Refused(f"There is nothing to compare: {profiles[0].name} is the only profile here.")
        rows = compare(profiles).rows
        self._profiles = profiles
        return rows

    def columns(self) -> Sequence[Column]:
        self._names = [profile.name for profile in self._profiles if profile.snapshot]
        room = self.list.scrollable_content_region.width - _NAME_WIDTH - _KIND.width - 5
        self._headings = headings(self._names, room)
        profiles = (Column(heading, optional=True) for heading in self._headings)
        return (Column("Entry or skill", "x" * _NAME_WIDTH, grows=True), *profiles, _KIND)

    def cells(self, row: Compared) -> Sequence[Text | str]:
        title = line(title_of(row), reveal=self.feed.reveal)
        return [title, *(mark(row, name) for name in self._names), safe(kind_of(row), "muted")]

    def key(self, row: Compared) -> Hashable:
        return kind_of(row), title_of(row)

    def filtered(self, rows: Sequence[Compared], query: str) -> Sequence[Compared]:
        words = fold(query).split()
        return [row for row in rows if all(word in fold(f"{kind_of(row)} {title_of(row)}") for word in words)]

    def caption(self) -> str:
        closed = [profile.name for profile in self._profiles if profile.problem]
        return line(f"Profiles · cannot open {', '.join(closed)}").plain if closed else f"Profiles   {LEGEND}"

    def hints(self, row: Compared) -> str:
        return "C: copy · e: edit"

    def describe(self, row: Compared, survey: Survey) -> tuple[str, Callable[[], RenderableType]]:
        title = f"An entry of {survey.snapshot.file(row.target).name}" if isinstance(row, ComparedEntry) else row.name
        numbered = self._headings[:1] == ["1"]
        return title, partial(comparison_view, row, self._names, self.feed.reveal, numbered=numbered)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def action_copy(self) -> None:
        self._with_version(self.selected(), "Copy which version?", self._copy)

    def action_edit(self) -> None:
        self._with_version(self.selected(), "Edit which version?", self._edit)

    def _with_version(self, row: Compared, question: str, act: Callable[[Compared, int], None]) -> None:
        if not row.versions:
            raise Refused(f"No copy of it can be read. {next(iter(row.unreadable.values()))}")
        if not row.differs:
            act(row, 0)
            return
        chosen: list[int] = []
        options = [f"{letter(n)}, as in {', '.join(names)}" for n, names in enumerate(holders_of(row))]
        self.app.push_screen(
            ChooseOne(question, options, chosen.append), lambda _: act(row, chosen[0]) if chosen else None
        )

    def _copy(self, row: Compared, version: int) -> None:
        if isinstance(row, ComparedEntry):
            source, entry = next(iter(row.versions[version].held.items()))
            copy_entries(self, [entry], source)
        else:
            copy = row.versions[version].copies[0]
            copy_skills(self, [copy.skill], copy.profile)

    def _edit(self, row: Compared, version: int) -> None:
        start(self, partial(self._edit_everywhere, row, version))

    async def _edit_everywhere(self, row: Compared, version: int) -> None:
        profiles = await current_profiles(self)
        if isinstance(row, ComparedEntry):
            name, entry = next(iter(row.versions[version].held.items()))
            source = find_profiles(profiles, [name])[0]
            await self._edit_text("this entry", entry.text, lambda text: entry_editing(source, entry, text, profiles))
            return
        skills = [copy.skill for copy in row.versions[version].copies]
        opened = open_file(next((skill for skill in skills if skill.origin.owned), skills[0]))

        def request(text: str) -> Request:
            return skill_editing(opened, profiles, lambda copy: propose_edit(self.feed.workspace, copy, text))

        await self._edit_text(f"{row.name}/{SKILL_FILE}", opened.text, request)

    async def _edit_text(self, what: str, before: str, request: Callable[[str], Request]) -> None:
        """What was typed is kept until it is applied, so that a refusal does not lose it."""
        asked: list[Request] = []

        def keep(text: str) -> None:
            if text == before:
                raise Refused("The text has not changed.")
            asked.append(request(text))
            self._unsaved[before] = text

        title = f"Edit {what} in every profile that has the same text"
        editor = Editor(title, self._unsaved.get(before, before), self.feed.reveal, keep, "Review")
        if not await self.app.push_screen_wait(editor) or await approve_request(self, asked[0]):
            self._unsaved.pop(before, None)
