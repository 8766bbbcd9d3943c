"""The dialogs that lead to a new description or an umbrella, from any of the Skills lists."""

from collections.abc import Callable, Sequence
from functools import partial

from trimtab.core.changes.gate.preconditions import check_editable
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Skill
from trimtab.core.index import model_descriptions
from trimtab.core.index.descriptions import Description, propose_descriptions
from trimtab.core.index.fixes import Goal
from trimtab.core.llm.model import Model
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.text.words import count
from trimtab.core.umbrellas import model_description
from trimtab.core.umbrellas.proposal import propose_umbrella, router_of
from trimtab.tui.dialogs.choices import QuestionDialog
from trimtab.tui.dialogs.description import DescriptionEditor
from trimtab.tui.model_requests import consult
from trimtab.tui.screens.pane import Pane


class Tuning:
    def __init__(self, pane: Pane) -> None:
        self._pane, self._feed, self._workspace = pane, pane.feed, pane.feed.workspace
        self.drafts: dict[tuple[str, str], str] = {}  # typed but not applied, by the name and the text it began from

    def edit_description(self, skill: Skill, goal: Goal | None = None) -> None:
        check_editable(skill)

        def propose(text: str) -> Proposal:
            return propose_descriptions(self._workspace, self._pane.snapshot, [Description(skill, text)])

        self._pane.app.push_screen(
            self._editor(self._pane.snapshot.listed, skill.name, skill.description, propose, goal)
        )

    def ask_for_descriptions(self, skills: Sequence[Skill]) -> None:
        def take(proposal: Proposal) -> str:
            self._offer(proposal)
            return f"{count(len(proposal.acting), 'description')} for {count(len(skills), 'skill')}."

        work = partial(model_descriptions.describe_with_model, self._workspace, self._pane.snapshot, skills)
        consult(self._pane, self._feed, self._pane.snapshot, model_descriptions.SENT, work, take)

    def name_umbrella(self, members: Sequence[Skill]) -> None:
        def named(name: str) -> None:
            self.edit_umbrella(name.strip(), members)

        self._pane.app.push_screen(QuestionDialog("New umbrella", "What is it to be called?", "", named))

    def edit_umbrella(self, name: str, members: Sequence[Skill]) -> None:
        """The operator starts from the description that is made of the members' own words."""
        propose = partial(propose_umbrella, self._workspace, self._pane.snapshot, name, members)
        start = parse_skill(router_of(propose())).description
        staying = [skill for skill in self._pane.snapshot.listed if skill not in members]
        editor = self._editor(staying, name, start, propose)
        self._pane.app.call_later(self._pane.app.push_screen, editor)

    def ask_for_umbrella(self, name: str, members: Sequence[Skill]) -> None:
        snapshot = self._pane.snapshot

        def work(model: Model) -> Proposal | str:
            written = model_description.write_description(self._workspace.host, snapshot, name, members, model)
            if written and written.description:
                return propose_umbrella(self._workspace, snapshot, name, members, written.description)
            return f"The model's description is left out: {written.fault}." if written else "Nothing is proposed."

        def take(outcome: Proposal | str) -> str:
            if isinstance(outcome, str):
                return outcome
            self._offer(outcome)
            return "The model wrote the umbrella's description."

        consult(self._pane, self._feed, snapshot, model_description.SENT, work, take)

    def _editor(
        self,
        listed: Sequence[Skill],
        name: str,
        start: str,
        propose: Callable[[str], Proposal],
        goal: Goal | None = None,
    ) -> DescriptionEditor:
        key = name, start

        def applied() -> None:
            self.drafts.pop(key, None)
            self._pane.applied()

        def keep(text: str) -> None:
            if (text or key not in self.drafts) and (proposal := propose(text)).acting:
                self.drafts[key] = text
                self._pane.post_message(self._pane.Approve(proposal, applied))
            else:
                self.drafts.pop(key, None)
                self._pane.app.call_later(self._pane.notify, "The description stays as it was.")

        text = self.drafts.get(key, start)
        return DescriptionEditor(self._feed, listed, name, text, keep, "Review", goal, text != start)

    def _offer(self, proposal: Proposal) -> None:
        if proposal.acting:
            self._pane.post_message(self._pane.Approve(proposal, self._pane.applied))
