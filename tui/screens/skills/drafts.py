"""Writing a skill in the dashboard. What is typed lasts until it is applied."""

from collections.abc import Callable
from functools import partial

from textual.app import SuspendNotSupported

from trimtab.core.changes.apply import preview
from trimtab.core.domain.errors import Outdated, Refused, TrimtabError
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.edits.skills import Opened, new_path, open_file, outline_for, propose_creation, propose_edit
from trimtab.core.safety.display import shown
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.editor import Editor
from trimtab.tui.external_editor import ScratchFile
from trimtab.tui.screens.pane import Pane


class Drafts:
    def __init__(self, pane: Pane) -> None:
        self._pane, self._workspace = pane, pane.feed.workspace
        self.texts: dict[str, str] = {}  # by the skill's path
        self._opened: dict[str, Opened] = {}
        self._asked = ""

    def create(self, category: str, outside: bool) -> None:
        def named(wanted: str) -> None:
            path = self._asked = new_path(self._pane.snapshot, wanted)
            sample = outline_for(name := path.rpartition("/")[2], "A sample.", "A sample.")
            self._check(propose_creation(self._workspace, path, sample))  # a bad name shows before any writing
            propose = partial(propose_creation, self._workspace, path)
            self._pane.app.call_later(self._write, path, outline_for(name), propose, outside)

        start = self._asked if self._asked in self.texts else (f"{category}/" if category else "")
        self._pane.app.push_screen(QuestionDialog("New skill", "Its name, or category/name:", start, named))

    def edit(self, skill: Skill, outside: bool) -> None:
        path, opened = skill.path, open_file(skill)
        if path not in self.texts:
            self._opened[path] = opened

        def propose(text: str) -> Proposal:
            now = open_file(skill)
            base, self._opened[path] = self._opened.get(path, now), now
            if base.source != now.source and text.strip():
                raise Outdated(
                    f"{skill.name} has changed since you began. Save it again to see what you would replace."
                )
            return propose_edit(self._workspace, now, text)

        self._write(path, opened.text, propose, outside)

    def _write(self, path: str, start: str, propose: Callable[[str], Proposal], outside: bool) -> None:
        def keep(text: str) -> None:
            if text == start or not text.strip():
                self._forget(path)
                self._pane.app.call_later(self._pane.notify, "Nothing was written, so there is nothing to apply.")
                return
            self.texts[path] = text
            self._check(proposal := propose(text))
            self._pane.post_message(Pane.Approve(proposal, partial(self._forget, path)))

        text, app = self.texts.get(path, start), self._pane.app
        if not outside:
            title = f"{path}/{SKILL_FILE}" + (" (your draft: empty it to drop it)" if path in self.texts else "")
            app.push_screen(Editor(title, text, self._pane.feed.reveal, keep, "Review"))
            return
        try:
            keep(self._edited_outside(text))
        except TrimtabError as error:
            kept = " Your text is kept: open it again to go on." if path in self.texts else ""
            app.notify(shown(f"{error}{kept}"), severity="warning", markup=False)

    def _edited_outside(self, text: str) -> str:
        failure = None
        try:
            with self._pane.app.suspend():
                scratch = ScratchFile(SKILL_FILE, text)
                try:
                    text = scratch.edit()
                except TrimtabError as error:
                    failure = error  # raised inside, it would leave the dashboard suspended
        except SuspendNotSupported as error:
            raise Refused("This terminal cannot hand over to an editor. Press e to edit here.") from error
        if failure:
            raise Refused(str(failure))
        scratch.discard()
        return text

    def _check(self, proposal: Proposal) -> None:
        if (checked := preview(self._workspace, proposal, self._pane.snapshot)).objections and not checked.overridable:
            raise checked.refusal()

    def _forget(self, path: str) -> None:
        self.texts.pop(path, None)
