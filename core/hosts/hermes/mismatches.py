"""Usage records that disagree with the skills on disk."""

from collections import Counter
from collections.abc import Iterator, Sequence

from trimtab.core.domain.curator import Fix, Mismatch
from trimtab.core.domain.skills import Skill, State
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.catalog import usage_keys
from trimtab.core.hosts.hermes.sidecars import Sidecars
from trimtab.core.hosts.shared.scan import SkillFolder


def mismatches(
    skills: Sequence[Skill], unlisted: Sequence[SkillFolder], sidecars: Sidecars, all_seen: bool
) -> Iterator[Mismatch]:
    """The `unlisted` skills load only at times, as a project's do, and have their records here too.

    Unless `all_seen`, a record with no skill may belong to one in a folder that could not be read.
    """
    if sidecars.usage_fault:
        yield Mismatch(layout.USAGE, Fix.REBUILD, f"{layout.USAGE}: {sidecars.usage_fault}.")
        return
    live = Counter(skill.name for skill in skills if skill.live)
    archived = {skill.name for skill in skills if not skill.live}
    owners: dict[str, set[str]] = {}
    if sidecars.usage.keys() - live.keys() - archived:
        for skill in skills:
            for key in usage_keys(skill.name, skill.relative, live)[1:]:
                owners.setdefault(key, set()).add(skill.name)
    elsewhere = {key for found in unlisted for key in usage_keys(found.name, found.path, live)} - live.keys()
    for key, record in sidecars.usage.items():
        if key in elsewhere:
            continue
        says_archived = record.state == State.ARCHIVED
        if key in live:
            if says_archived:
                yield Mismatch(key, Fix.MARK_ACTIVE, "Its record says archived, but it is not in the archive.")
        elif key in archived:
            if not says_archived:
                yield Mismatch(key, Fix.MARK_ARCHIVED, "It is only in the archive, but its record does not say so.")
        elif key in owners:
            if len(names := sorted(owners[key])) == 1:
                reason = f"It counts uses of {names[0]} under another name, so Hermes's curator misses them."
                yield Mismatch(key, Fix.COMBINE, reason, names[0])
        else:
            # A plugin's skill is recorded as `plugin:name`, and lives outside the folders that are read here.
            doubtful = record.pinned or ":" in key or not all_seen
            yield Mismatch(key, Fix.DROP, "No live or archived skill has this name.", doubtful=doubtful)
