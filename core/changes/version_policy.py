"""The policy that a conversation keeps the version of a skill that it began with: which changes wait, and for whom."""

from contextlib import suppress

from msgspec.structs import replace

from trimtab.core.changes.deferred_store import Deferred, deferred_ids, load_deferred
from trimtab.core.changes.loaded_skills import altered_skills, loaded_in
from trimtab.core.changes.preview import Preview
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.intents import RedactSecret
from trimtab.core.domain.memory import Kind
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.workspace import Workspace

_NAMED = 3


def with_live_conversations(workspace: Workspace, snapshot: Snapshot, proposal: Proposal, shown: Preview) -> Preview:
    """The preview, saying who has its skills loaded and whether it waits for them."""
    skills, policies = altered_skills(workspace, snapshot, shown), snapshot.settings.policies
    try:
        found = list(loaded_in(workspace, snapshot, skills))
    except Unreadable as error:
        found, lines = [], [f"It is not known whether a live conversation has the skill loaded: {error}."]
    else:
        lines = [
            f"A live conversation has {', '.join(names)} loaded: {excerpt(conversation.id)}"
            + (f", “{excerpt(conversation.title, 40)}”." if conversation.title else ".")
            for conversation, names in found[:_NAMED]
        ]
        lines += [f"And {len(found) - _NAMED:,} more."] if found[_NAMED:] else []
    if found and (faults := workspace.read_settings()[1]):
        lines.append(f"No policy can hold this change back, because of {faults[0].path}: {faults[0].message}.")
    conversations = tuple(conversation.id for conversation, _ in found)
    shown = replace(shown, warnings=(*lines, *shown.warnings), conversations=conversations)
    if not lines or not policies.keep_skill_versions or shown.objections or _is_urgent(proposal):
        return shown
    others = standing_approvals(workspace)
    own = others.pop(proposal.id, None)
    if (until := policies.deadline(own.at if own else snapshot.taken)) <= snapshot.taken:
        return shown
    paths = {workspace.host.places.stored(skill.folder) for skill in skills}
    rivals = (identity for identity, other in others.items() if paths & other.versions.keys())
    clashes = (f"{rival} waits to change it too. Whichever goes first makes the other outdated." for rival in rivals)
    return replace(shown, warnings=(*shown.warnings, *clashes), waits_until=until)


def standing_approvals(workspace: Workspace) -> dict[str, Deferred]:
    """The deferred changes that have not lapsed, by id."""
    found = {}
    for identity in deferred_ids(workspace):
        with suppress(Unreadable):  # the inbox reports it
            if (deferred := load_deferred(workspace, identity)) and not deferred.lapsed:
                found[identity] = deferred
    return found


def _is_urgent(proposal: Proposal) -> bool:
    """Taking back a mistake never waits, nor does removing a secret."""
    return proposal.goes_back or any(
        i.kind == Kind.SECRET or isinstance(i.intent, RedactSecret) for i in proposal.acting
    )
