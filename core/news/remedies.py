"""The proposals that put right what the Overview reports: a refused save, a loss, or another change of the agent's."""

from trimtab.core.changes.proposal_store import numbered
from trimtab.core.domain.conversations import RefusedSave
from trimtab.core.domain.errors import Outdated
from trimtab.core.domain.intents import AddEntry, Intent, ReplaceEntry
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import Act
from trimtab.core.history.revert import propose_revert
from trimtab.core.inbox.refused_saves import SOURCE
from trimtab.core.inbox.resolvers import EntryResolver
from trimtab.core.memory.clauses import refers_back
from trimtab.core.memory.fact_ledger import ledger
from trimtab.core.news.losses import sentences_with
from trimtab.core.news.records import Loss, News
from trimtab.core.text.files import plain
from trimtab.core.workspace import Workspace


def propose_save(workspace: Workspace, snapshot: Snapshot, refused: RefusedSave) -> Proposal:
    """The call as the agent made it, except that a replace which means one clause changes only that clause.

    If an entry that it meant to change is gone, its facts become new entries.
    """
    write = refused.write
    intents: list[Intent]
    try:
        intents = list(EntryResolver(snapshot, lenient=False, clause_only=True).resolve(refused.writes))
    except Outdated:
        facts = (each for each in refused.writes if each.act is Act.ADD or each == write)
        intents = [AddEntry(Entry(each.target, plain(each.text))) for each in facts]
    reason = f"The agent tried to save this, and {snapshot.file(write.target).name} was full."
    asked = "The agent asked for this in the same call."
    return numbered(workspace, SOURCE, [(i, "save", reason if i is intents[-1] else asked) for i in intents])


def propose_remedy(workspace: Workspace, snapshot: Snapshot, news: News) -> Proposal:
    """Bring back what was lost. Any other change is taken back."""
    if news.loss is None:
        return propose_revert(workspace, snapshot, [news.event])
    return _propose_return(workspace, snapshot, news.loss)


def _propose_return(workspace: Workspace, snapshot: Snapshot, loss: Loss) -> Proposal:
    """The old entry comes back whole, unless it has changed in other ways too. Then only its lost sentences do."""
    event = loss.event
    assert event.target
    heir, facts = Entry(event.target, loss.heir), (*loss.rules, *loss.values)
    is_only_shorter = loss.heir == event.after and not ledger((heir,), event.before).gone
    if not event.after or is_only_shorter or not (lost := " ".join(sentences_with(facts, event.before))):
        return propose_revert(workspace, snapshot, [event])
    if loss.rest_removed and refers_back(lost):  # alone, it would not say what it is about
        lost = event.before
    joint = " " if loss.heir.endswith(tuple(".!?。！？")) else ". "
    intent = ReplaceEntry(heir, loss.heir + joint + lost) if loss.heir else AddEntry(Entry(event.target, lost))
    return numbered(workspace, "restore", [(intent, "restore", "Puts back what the agent's rewrite left out.")])
