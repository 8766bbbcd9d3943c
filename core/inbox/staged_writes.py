"""Turn a write that the host holds into a proposal, against the files as they are now."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from trimtab.core.changes.differences import Difference
from trimtab.core.changes.summary import STAGED, path_of
from trimtab.core.domain.errors import Outdated, TrimtabError
from trimtab.core.domain.intents import (
    ClearRecord,
    Intent,
    ReplaceEntry,
)
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import SKILL_FILE
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act, EntryWrite, SkillWrite, Staged
from trimtab.core.inbox.clause_replace import missing_from
from trimtab.core.inbox.resolvers import EntryResolver, SkillResolver
from trimtab.core.safety.display import excerpt
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

Repeats = tuple[Staged, ...]  # records that ask for the same writes, the oldest first


def propose_staged(
    workspace: Workspace,
    snapshot: Snapshot,
    identity: str,
    asked: Sequence[Repeats],
    lenient: bool = False,
    clause_only: bool = False,
) -> Proposal:
    """One proposal for these writes, each on the result of those before it.

    If `lenient`, a near match stands in for text that is gone, and a newer file is no obstacle: that is for editing.
    """
    fault = next((records[0].barred for records in asked if records[0].barred), "")
    outdated, intents = False, list[Intent]()
    writes = [(write, records[-1].created) for records in asked for write in records[0].writes]
    entries = EntryResolver(snapshot, lenient, clause_only)
    try:
        if not fault:
            intents += entries.resolve([write for write, _ in writes if isinstance(write, EntryWrite)])
            intents += SkillResolver(workspace, snapshot, lenient).resolve(
                [(write, at) for write, at in writes if isinstance(write, SkillWrite)]
            )
    except TrimtabError as error:
        fault, outdated, intents = str(error), isinstance(error, Outdated), []
    summary = describe(asked[-1][0], snapshot) + f", after {count(len(asked) - 1, 'earlier write')}" * (len(asked) > 1)
    summary += (" (already done)" if not intents and not fault else "") + (
        " (pinned)" if touches_pinned(intents, snapshot) else ""
    )
    summary += " (only that clause)" if clause_only else ""
    drops = {
        n: missing_from(each.new_text, entries.wiped.get(each.entry, ()))
        for n, each in enumerate(intents, 1)
        if isinstance(each, ReplaceEntry)
    }
    intents += [ClearRecord(write.path, write.digest, fault, outdated) for records in asked for write in records]
    items = [Item(n, intent, STAGED, summary, drops=drops.get(n, ())) for n, intent in enumerate(intents, 1)]
    return Proposal(identity, workspace.host.name, asked[-1][0].created, tuple(items))


def touches_pinned(intents: Iterable[Intent], snapshot: Snapshot) -> bool:
    return any((skill := snapshot.own_skill(path_of(intent) or "")) and skill.pinned for intent in intents)


def steps_of(workspace: Workspace, snapshot: Snapshot, record: Staged) -> tuple[Difference, ...]:
    """Each write of a batch, on the result of those before it. None unless it writes one file more than once."""
    skills = SkillResolver(workspace, snapshot, lenient=True)
    with suppress(TrimtabError):
        list(skills.resolve([(write, record.created) for write in record.writes if isinstance(write, SkillWrite)]))
    return tuple(skills.steps) if len({step.path for step in skills.steps}) < len(skills.steps) else ()


def propose_rejection(workspace: Workspace, snapshot: Snapshot, identity: str, records: Sequence[Staged]) -> Proposal:
    """Clearing the host's record is a change like any other, so it can be undone."""
    asked = f"Reject: {describe(records[0], snapshot)}"
    items = [Item(n, ClearRecord(write.path, write.digest), STAGED, asked) for n, write in enumerate(records, 1)]
    return Proposal(identity, workspace.host.name, records[0].created, tuple(items))


def describe(record: Staged, snapshot: Snapshot) -> str:
    """In Trimtab's words: the record's own summary is the agent's, and need not be true."""
    if not record.writes:
        return f"{record.path}, which cannot be read"
    first, *more = (_described(write, snapshot) for write in record.writes)
    return first + (f", and {len(more):,} more in a batch" if more else "")


def _described(write: EntryWrite | SkillWrite, snapshot: Snapshot) -> str:
    if isinstance(write, SkillWrite):
        whole = write.file == SKILL_FILE
        verb = write.act.capitalize() if write.act is not Act.REPLACE else "Rewrite" if whole else "Write"
        return f"{verb} {excerpt(write.skill if whole else f'{write.skill}/{write.file}', 100)}"
    file = snapshot.file(write.target)
    if write.act is Act.ADD:
        return f"Add to {file.name}: “{excerpt(write.text)}”"
    # The agent's fragment may be a secret's value alone, which is not known as one without its entry.
    holders = [entry for entry in file.entries if write.old in entry]
    entry = write.whole or min(holders, key=lambda entry: entry != write.old, default=write.old)
    if write.act is Act.REMOVE:
        return f"Remove from {file.name}: “{excerpt(entry)}”"
    return f"Replace in {file.name}: “{excerpt(entry, 30)}” with “{excerpt(write.text)}”"
