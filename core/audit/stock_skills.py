"""Set aside what is found in a bundled or hub skill that nobody has changed since it was installed."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from trimtab.core.domain.findings import Finding
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import UpdatesBundledSkills
from trimtab.core.hosts.protocol import Host
from trimtab.core.text.file_names import has_litter


def with_set_aside(host: Host, snapshot: Snapshot, findings: Sequence[Finding]) -> list[Finding]:
    if not isinstance(host, UpdatesBundledSkills):
        return list(findings)
    installed = {host.places.spelled(skill.key): skill for skill in snapshot.skills if not skill.origin.owned}

    def skill_of(finding: Finding) -> Skill | None:
        return next(filter(None, (installed.get(str(above)) for above in PurePosixPath(finding.path).parents)), None)

    skills = [None if has_litter(finding.path) else skill_of(finding) for finding in findings]  # the hash leaves it out
    untouched = {
        skill.key for skill in host.as_installed(list({skill.key: skill for skill in skills if skill}.values()))
    }
    return [
        replace(finding, set_aside=True) if skill and skill.key in untouched else finding
        for finding, skill in zip(findings, skills, strict=True)
    ]
