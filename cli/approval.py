"""Show a proposal, then apply it, ask, or leave it in the inbox."""

import sys
from collections.abc import Callable

import typer
from msgspec.structs import replace
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from trimtab.cli import json_output
from trimtab.cli.output import emit, show, tell
from trimtab.cli.session import Session
from trimtab.core.changes import proposal_store
from trimtab.core.changes.apply import preview
from trimtab.core.changes.approval import approve
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.changes.forecast import forecast_sizes
from trimtab.core.changes.summary import STAGED
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.findings import high
from trimtab.core.domain.intents import (
    EntryIntent,
    Intent,
    KeepEntry,
    MergeSkills,
    RedactSecret,
    RepairMemory,
    RestoreEntry,
    SetLimit,
)
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.safety.secrets import has_secret, mask
from trimtab.core.text.words import count
from trimtab.render.diffs import Folding
from trimtab.render.previews import deferral_advice, preview_view
from trimtab.render.skill_items import lost_view
from trimtab.render.text import safe
from trimtab.render.trim_items import action, brackets, effect, target_of, with_groups_together

_BRIEF = ("curator", "prune")  # their items say it all, and `show` has the diffs


def _takes_a_secret_out(intent: Intent) -> bool:
    return isinstance(intent, RedactSecret) or (isinstance(intent, EntryIntent) and has_secret(intent.entry.text))


class Offer:
    """A proposal on its way to a decision. `extra` adds to its JSON, and `lead` to its text."""

    def __init__(self, session: Session, proposal: Proposal) -> None:
        workspace, snapshot = session.workspace, session.snapshot
        self._session, self._workspace, self._snapshot = session, workspace, snapshot
        if session.make_room:  # if no trim is enough, the refusal that follows says so
            proposal = self._with_room(proposal) or proposal
        self._proposal = replace(proposal, override=mask(why)) if (why := session.override.strip()) else proposal
        self._preview = preview(workspace, self._proposal, snapshot)
        self._deltas = forecast_sizes(workspace.host, snapshot, proposal.items).deltas
        self._printed = False
        self.extra: json_output.Document = {}
        self.lead: list[RenderableType] = []
        self.diffs = proposal.source not in _BRIEF
        self.erase_copies: Callable[[], bool] = lambda: False  # of a secret that it took out. Says whether it did

    def describe(self, diffs: bool = True) -> None:
        self.diffs = diffs
        self._print_text()
        self._print_json(applied=False)

    def rehearse(self, remark: str = "Dry run: nothing was changed or saved.") -> None:
        """Only show it. Nothing is saved, so there is no id to apply."""
        self._print_text(identified=False)
        tell(remark)
        self.extra["id"] = None
        self._print_json(applied=False)
        self._report_skipped()

    def carry_out(self, unchanged: str = "Nothing to change.") -> None:
        """For a direct command, which is its own approval."""
        if self._session.dry_run:
            self.rehearse()
        elif not self._proposal.acting:
            tell(unchanged)
            self._print_json(applied=False)
            self._report_skipped()
        elif self._preview.objections:
            raise self._refusal()
        else:
            self.diffs = False
            self._apply()

    def propose(self) -> None:
        """For a proposing command: what is not applied waits in the inbox."""
        proposal, blocked, yes = self._proposal, bool(self._preview.objections), self._session.yes
        if self._session.dry_run:
            self.rehearse()
            return
        if not proposal.acting:
            self._keep_left_out()
            self.describe()
            return
        is_about_memory = self._preview.sizes or isinstance(proposal.acting[0].intent, SetLimit)
        if yes and is_about_memory and (host := self._workspace.host).guessed:
            raise Refused(f"Nothing was changed: {host.profile} is only one of several homes. Name one with --profile.")
        if self._preview.for_agent and not yes:
            self.rehearse("Nothing was changed or saved: only the agent may make this change.")
            raise typer.Exit(1)
        if blocked and (yes or len(proposal.acting) == 1 or self._preview.overridable):
            raise self._refusal()
        self._print_text()
        if not blocked and (
            yes or (self._session.can_ask and not self._workspace.read_only and typer.confirm("\nApply this?"))
        ):
            self._apply()
            return
        if self._workspace.read_only:
            tell("Read-only: the proposal was not saved.")
        else:
            proposal_store.save(self._workspace, replace(proposal, skipped=()))
            only = " --only N,…" if blocked else ""
            choices = f"`trimtab apply {proposal.id}{only}` or `trimtab reject {proposal.id}`"
            tell(f"Nothing was changed. It waits in the inbox: {choices}.")
        self._print_json(applied=False)
        self._report_skipped()
        if blocked:
            raise typer.Exit(1)

    def decide(self, now: bool = False) -> None:
        """For `apply` and `undo`, which need an answer. With `now`, the change waits for no conversation."""
        if self._preview.objections:
            raise self._refusal()
        self._preview = replace(self._preview, waits_until=None) if now else self._preview
        self._print_text()
        self._session.require_consent()
        self._apply(now)

    def remedies(self) -> list[str]:
        """The options that would get a blocked proposal through."""
        shown = self._preview
        if shown.overridable:
            return ["To apply it anyway, add --override WHY."]
        if not shown.lacks_only_room or self._proposal.source not in ("add", "replace", self._workspace.host.name):
            return []
        if (trimmed := self._with_room(self._proposal)) is None:
            return ["No trim that Trimtab can propose frees that much. Remove an entry yourself, or raise the cap."]
        cuts = count(len(trimmed.items) - len(self._proposal.acting), "entry", "entries")
        return [f"A trim of {cuts} makes room: add --make-room to see it."]

    def _with_room(self, proposal: Proposal) -> Proposal | None:
        from trimtab.core.trim.room import with_room  # brings the trim rules

        return with_room(self._workspace, self._snapshot, proposal)

    def _report_skipped(self) -> None:
        """Exit code 0 means that all that was asked for is done."""
        for reason in self._proposal.skipped:
            if self._session.as_json or not self._printed:  # otherwise it is among the warnings
                tell(f"Skipped: {reason}")
        if self._proposal.skipped:
            raise typer.Exit(1)

    def _keep_left_out(self) -> None:
        """Nothing is selected, but there may be items that the operator can still choose."""
        proposal, can_save = self._proposal, not self._workspace.read_only
        if (
            can_save
            and proposal.source in ("trim", "describe", "disable")
            and not all(item.selected for item in proposal.items)
        ):
            proposal_store.save_in_place_of_idle(self._workspace, proposal)
            self.extra["id"] = proposal.id
            tell(f"Nothing is selected. To take an item that was left out: `trimtab apply {proposal.id} --only N,…`.")

    def _refusal(self) -> Exception:
        refusal = self._preview.refusal()
        if self._session.as_json and self._preview.for_agent:
            tell(f"trimtab: {refusal}")
            emit({"error": str(refusal), "for_agent": self._preview.for_agent}, self._session.reveal)
            return typer.Exit(1)
        lines = [f"  {found.path}, line {found.line}: {found.text}" for found in high(self._preview.findings)]
        return type(refusal)("\n".join([str(refusal), *lines, *self.remedies()]))

    def _apply(self, now: bool = False) -> None:
        change = approve(self._workspace, self._proposal, now)
        if not self._printed:
            self._print_text()
        if isinstance(change, Deferred):
            tell(deferral_advice(self._proposal.id))
            self.extra["status"] = "deferred"
            self._print_json(applied=False)
            self._report_skipped()
            return
        tell(f"Applied {change.id}. To undo it, run `trimtab undo {change.id}`.")
        for note in change.notes:
            if self._session.as_json or note not in self._preview.notes:
                tell(note)
        if any(_takes_a_secret_out(item.intent) for item in change.items) and not self.erase_copies():
            tell(f"Trimtab keeps the secret for that undo. To erase it: trimtab history forget {change.id}")
        self.extra |= {"status": change.outcome, "notes": change.notes}
        self._print_json(applied=True)
        self._report_skipped()

    def _print_json(self, applied: bool) -> None:
        if self._session.as_json:
            document = json_output.proposal(self._proposal, self._preview, self._deltas, self._snapshot.index_cost)
            emit(document | self.extra | {"applied": applied}, self._session.reveal)

    def _print_text(self, identified: bool = True) -> None:
        proposal, self._printed = self._proposal, True
        if self._session.as_json:
            return
        label = f"{proposal.id}  " if identified else ""
        has_offers = proposal.items and proposal.source != "trim"  # a trim also lists the entries that it keeps
        nothing = "Nothing is selected." if has_offers else "Nothing to change."
        title = label + self._preview.summary if proposal.acting else nothing
        objections = self._preview.objections if proposal.acting else ()
        shown = replace(self._preview, items=proposal.items, objections=objections)
        is_usage_record, piped = self._session.workspace.host.files.is_usage_record, not sys.stdout.isatty()
        folding = None if piped else Folding(is_usage_record, "Pipe the output to see those too.")
        view = preview_view(shown, self._session.reveal, piped, self.diffs, folding)
        items = (part for item in with_groups_together(proposal.items) for part in self._item(item))
        show(*items, safe(title, "strong"), *self.lead, view)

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
            parts.append(Padding(item_detail(group, snapshot, self._session.reveal), (0, 0, 1, 4), expand=False))
        return parts
