"""Show a proposal, then apply it, ask, or leave it in the inbox."""

import sys

import typer
from msgspec.structs import replace
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from trimtab.cli import documents
from trimtab.cli.output import emit, show, tell
from trimtab.core.changes import proposal_store
from trimtab.core.changes.apply import apply, preview
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.changes.summary import STAGED
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.findings import Severity
from trimtab.core.domain.intents import EntryIntent, KeepEntry, MergeSkills, RepairMemory, RestoreEntry
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.secrets import has_secret, mask
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace
from trimtab.render.items import action, brackets, effect, target_of, with_groups_together
from trimtab.render.lifecycle import lost_view
from trimtab.render.previews import preview_view
from trimtab.render.text import safe

_BRIEF = ("curator", "prune")  # their items say it all, and `show` has the diffs


def can_ask(as_json: bool) -> bool:
    return not as_json and sys.stdin.isatty() and sys.stdout.isatty()


def require_consent(yes: bool, as_json: bool, question: str = "Apply this?") -> None:
    if not yes and not can_ask(as_json):
        raise Refused("Nothing was changed. There is no terminal to ask on, so add --yes to apply this.")
    if not yes and not typer.confirm(f"\n{question}"):
        raise Refused("Nothing was changed.")


def roomy(workspace: Workspace, snapshot: Snapshot, proposal: Proposal, wanted: bool) -> Proposal:
    """For --make-room. If no trim is enough, the refusal that follows says so."""
    from trimtab.core.trim.room import with_room  # brings the trim rules

    return (with_room(workspace, snapshot, proposal) if wanted else None) or proposal


class Offer:
    """A proposal on its way to a decision. `extra` adds to its JSON, and `lead` to its text."""

    def __init__(
        self,
        workspace: Workspace,
        proposal: Proposal,
        snapshot: Snapshot,
        as_json: bool,
        reveal: bool,
        override: str = "",
    ) -> None:
        proposal = replace(proposal, override=mask(override.strip())) if override.strip() else proposal
        self._workspace, self._proposal, self._snapshot = workspace, proposal, snapshot
        self._as_json, self._reveal = as_json, reveal
        self._preview = preview(workspace, proposal, snapshot)
        self._deltas = forecast_sizes(workspace.host, snapshot, proposal.items).deltas
        self._printed = False
        self.extra: documents.Document = {}
        self.lead: list[RenderableType] = []
        self.diffs = proposal.source not in _BRIEF

    def describe(self) -> None:
        self.diffs = True
        self._print_text()
        self._print_json(applied=False)

    def rehearse(self, remark: str = "Dry run: nothing was changed or saved.") -> None:
        """Only show it. Nothing is saved, so there is no id to apply."""
        self._print_text(identified=False)
        tell(remark)
        self.extra["id"] = None
        self._print_json(applied=False)

    def carry_out(self, unchanged: str) -> None:
        """For a direct command, which is its own approval."""
        if not self._proposal.acting:
            tell(unchanged)
            self._print_json(applied=False)
            return
        if self._preview.objections:
            raise self._refusal()
        self.diffs = False
        self._apply()

    def propose(self, yes: bool) -> None:
        """For a proposing command: what is not applied waits in the inbox."""
        proposal, blocked = self._proposal, bool(self._preview.objections)
        if not proposal.acting:
            self._keep_left_out()
            self.describe()
            return
        if yes and self._preview.sizes and (host := self._workspace.host).guessed:
            raise Refused(f"Nothing was changed: {host.profile} is only one of several homes. Name one with --profile.")
        if self._preview.for_agent and not yes:
            self.rehearse("Nothing was changed or saved: only the agent may make this change.")
            raise typer.Exit(1)
        if blocked and (yes or len(proposal.acting) == 1 or self._preview.overridable):
            raise self._refusal()
        self._print_text()
        if not blocked and (
            yes or (can_ask(self._as_json) and not self._workspace.read_only and typer.confirm("\nApply this?"))
        ):
            self._apply()
            return
        if self._workspace.read_only:
            tell("Read-only: the proposal was not saved.")
        else:
            proposal_store.save(self._workspace, proposal)
            only = " --only N,…" if blocked else ""
            choices = f"`trimtab apply {proposal.id}{only}` or `trimtab reject {proposal.id}`"
            tell(f"Nothing was changed. Left in the inbox: {choices}.")
        self._print_json(applied=False)
        if blocked:
            raise typer.Exit(1)

    def decide(self, yes: bool) -> None:
        """For `apply` and `undo`, which need an answer."""
        if self._preview.objections:
            raise self._refusal()
        self._print_text()
        require_consent(yes, self._as_json)
        self._apply()

    def remedies(self) -> list[str]:
        """The options that would get a blocked proposal through."""
        shown = self._preview
        if shown.overridable:
            return ["To apply it all the same, add --override WHY."]
        if not shown.lacks_only_room or self._proposal.source not in ("add", "replace", self._workspace.host.name):
            return []
        from trimtab.core.trim.room import with_room  # brings the trim rules

        if (trimmed := with_room(self._workspace, self._snapshot, self._proposal)) is None:
            return ["No trim that Trimtab can propose frees that much. Remove an entry yourself, or raise the limit."]
        cuts = count(len(trimmed.items) - len(self._proposal.acting), "entry", "entries")
        return [f"A trim of {cuts} makes room: add --make-room to see it."]

    def _keep_left_out(self) -> None:
        """Nothing is selected, but there may be items that the operator can still choose."""
        proposal = self._proposal
        if (
            not self._workspace.read_only
            and any(not item.selected for item in proposal.items)
            and proposal.source == "trim"
        ):
            proposal_store.save_in_place_of_idle(self._workspace, proposal)
            self.extra["id"] = proposal.id
            tell(f"Nothing is selected. To take an item that was left out: `trimtab apply {proposal.id} --only N,…`.")

    def _refusal(self) -> Exception:
        refusal = self._preview.refusal()
        if self._as_json and self._preview.for_agent:
            tell(f"trimtab: {refusal}")
            emit({"error": str(refusal), "for_agent": self._preview.for_agent}, self._reveal)
            return typer.Exit(1)
        lines = [
            f"  {finding.path}, line {finding.line}: {finding.text}"
            for finding in self._preview.findings
            if finding.severity is Severity.HIGH
        ]
        return type(refusal)("\n".join([str(refusal), *lines, *self.remedies()]))

    def _apply(self) -> None:
        change = apply(self._workspace, self._proposal)
        if not self._printed:
            self._print_text()
        tell(f"Applied {change.id}. Take it back with `trimtab undo {change.id}`.")
        if any(isinstance(item.intent, EntryIntent) and has_secret(item.intent.entry.text) for item in change.items):
            tell(f"Trimtab keeps the secret for that undo. To erase it: trimtab history forget {change.id}")
        for note in change.notes:
            if self._as_json or note not in self._preview.notes:
                tell(note)
        self.extra |= {"status": change.outcome, "notes": change.notes}
        self._print_json(applied=True)

    def _print_json(self, applied: bool) -> None:
        if self._as_json:
            document = documents.proposal(self._proposal, self._preview, self._deltas)
            emit(document | self.extra | {"applied": applied}, self._reveal)

    def _print_text(self, identified: bool = True) -> None:
        proposal, self._printed = self._proposal, True
        if self._as_json:
            return
        title = f"{proposal.id}  " * identified + self._preview.summary if proposal.acting else "Nothing to change."
        shown = replace(
            self._preview, items=proposal.items, objections=self._preview.objections * bool(proposal.acting)
        )
        view = preview_view(shown, self._reveal, not sys.stdout.isatty(), self.diffs)
        show(
            *(part for item in with_groups_together(proposal.items) for part in self._item(item)),
            safe(title, "strong"),
            *self.lead,
            view,
        )

    def _item(self, item: Item) -> list[RenderableType]:
        """What the preview does not say of an item."""
        if not isinstance(item.intent, EntryIntent | RepairMemory) or item.kind == STAGED:
            if isinstance(item.intent, MergeSkills) and not item.selected:
                return [safe(f"Item {item.n}, left out. {item.reason}", "warn"), lost_view(item.intent), Text()]
            return [safe(item.reason), Text()] if isinstance(item.intent, MergeSkills | RestoreEntry) else []
        from trimtab.render.edits import item_detail  # brings the word lists, which are slow to compile

        snapshot = self._snapshot
        group = with_groups_together(
            [o for o in self._proposal.items if o.group == item.group] if item.group else [item]
        )
        marks = brackets(group)
        left_out = "" if item.selected or isinstance(item.intent, KeepEntry) else " · left out"
        name, change = snapshot.file(target_of(item)).name, effect(item, self._deltas[item.n], snapshot)
        head = safe(f"{item.n:>3} ") + action(item) + safe(f" {marks[item.n]}" if marks else "", "accent")
        parts: list[RenderableType] = [head + safe(f"  {change} · {name} · {item.kind}{left_out}", "muted")]
        if item is group[-1]:
            parts.append(Padding(item_detail(group, snapshot, self._reveal), (0, 0, 1, 4), expand=False))
        return parts
