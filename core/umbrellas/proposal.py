"""Propose to gather skills under an umbrella."""

from collections.abc import Sequence

from msgspec.structs import replace

from trimtab.core.changes.gate.umbrellas import check_members
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.changes.references import find_references
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import MergeSkills, SkillRef, TextFile
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.edits.skills import new_path
from trimtab.core.safety.secrets import PLACEHOLDER, mask
from trimtab.core.skills.package import load_package
from trimtab.core.skills.redirects import Redirects
from trimtab.core.umbrellas.description import Describer
from trimtab.core.umbrellas.member_files import MemberFiles
from trimtab.core.umbrellas.obstacles import obstacles
from trimtab.core.umbrellas.planner import guide_paths, place_umbrella, router_text
from trimtab.core.workspace import Workspace


def propose_umbrella(
    workspace: Workspace, snapshot: Snapshot, name: str, members: Sequence[Skill], description: str | None = None
) -> Proposal:
    """With no `description`, one is made of the members' own words."""
    check_members(members, snapshot)
    if "/" in (name := new_path(snapshot, name)):
        raise Refused("Give the umbrella a name with no category. It goes in the one that has most of its members.")
    host, umbrella, notes = workspace.host, place_umbrella(snapshot, name, members), []
    if description is None:
        describer = Describer(snapshot.skills, host.index_view)
        description = describer.describe(name, members)
        notes.append("That description only lists their keywords, so you or a model may write a better one.")
        if unnamed := describer.unnamed(name, members):
            names = ", ".join(skill.name for skill in unnamed)
            notes.append(f"That description says nothing of {names}, so the model may not find them.")
    elif PLACEHOLDER.search(description := " ".join(description.split())):
        raise Refused("The description has a mask (••••) in it, where a secret was hidden.")
    packages = list(map(load_package, members))
    notes += [f"{package.skill.name} {obstacle}." for package in packages for obstacle in obstacles(package)]
    guides = guide_paths(packages)
    intent = MergeSkills(
        survivor=SkillRef(umbrella.path, ""),
        absorbed=tuple(SkillRef(p.skill.path, p.digest, p.skill.last_activity) for p in packages),
        files=(),
        renamed={path: {SKILL_FILE: guide} for path, guide in guides.items()},
        umbrella=True,
    )
    redirects = Redirects.of([intent], snapshot, host.layout.spellings)
    member_files = MemberFiles(umbrella, members, guides, redirects)
    router = TextFile(SKILL_FILE, router_text(name, description, packages, guides))
    # SKILL.md comes last, so that it never routes to a file that is not there yet.
    files = (*(file for package in packages for file in member_files.of(package)), router)
    intent = replace(intent, files=files, references=tuple(find_references(workspace, snapshot, redirects)))
    summary = (
        f"{name} takes over the text, files and usage history of {', '.join(skill.name for skill in members)}, "
        f"which will be archived. In their place the index will read “{name}: {host.index_view(mask(description))}”."
    )
    return numbered(workspace, "umbrella", [(intent, "umbrella", " ".join([summary, *notes]))])


def router_of(proposal: Proposal) -> str:
    """The SKILL.md of the umbrella that is proposed."""
    merges = (item.intent for item in proposal.items if isinstance(item.intent, MergeSkills))
    return next(f.text for merge in merges for f in merge.files if isinstance(f, TextFile) and f.path == SKILL_FILE)
