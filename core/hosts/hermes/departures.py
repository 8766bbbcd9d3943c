"""Take skills away, once whatever points at them has followed."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import DeleteSkill, Departure, Holder, MergeSkills, Reference, leaving
from trimtab.core.domain.skills import Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.jobs import follow_jobs, parse_jobs
from trimtab.core.hosts.hermes.records import UsageRecords
from trimtab.core.hosts.shared.skill_files import SkillFiles
from trimtab.core.journal.draft import Draft
from trimtab.core.skills.redirects import Redirects


class Departures:
    def __init__(
        self,
        home: Path,
        spellings: Sequence[str],
        snapshot: Snapshot,
        draft: Draft,
        records: UsageRecords,
        files: SkillFiles,
    ) -> None:
        self._home, self._spellings, self._snapshot = home, spellings, snapshot
        self._draft, self._records, self._files = draft, records, files

    def stage(self, intents: Sequence[Departure]) -> list[str]:
        """Those with no heir are followed as one, since a name is gone only when its last bearer is."""
        heirless = [intent for intent in intents if not isinstance(intent, MergeSkills)]
        notes = [note for intent in intents if isinstance(intent, MergeSkills) for note in self._follow([intent])]
        notes += self._follow(heirless) if heirless else []
        deleted = []
        for intent in intents:
            for skill in filter(None, (self._snapshot.skill_at(ref.path) for ref in leaving(intent))):
                if isinstance(intent, DeleteSkill):
                    self._files.delete(skill)
                    deleted.append(skill)
                else:
                    self._files.archive(skill)
                    self._records.archived(skill)
        if deleted:
            self._drop_records(deleted)
        return notes

    def _follow(self, intents: Sequence[Departure]) -> list[str]:
        redirects, draft = Redirects.of(intents, self._snapshot, self._spellings), self._draft
        references = [one for intent in intents for one in intent.references]
        rewritten = [one for one in references if one.left is None]
        self._files.redirect(references, redirects)
        if (source := draft.text(layout.JOBS)) is None:
            return []
        following = {one.part for one in rewritten if one.holder is Holder.JOB}
        draft.write(layout.JOBS, source := follow_jobs(source, self._home, redirects, following)[0])
        jobs = parse_jobs(source, self._home)
        for job in jobs:
            for skill in redirects.skills.values():
                if job.uses(skill.name if skill.name in redirects.names else None, skill.path):
                    raise Refused(
                        f"The cron job “{job.name}” would be left without {skill.name}{_why(job.id, references)}."
                    )
        return [
            f"The cron job “{job.name}” now has nothing to run. Pause or remove it in Hermes."
            if job.idle
            else f"An undo puts the skill back into the cron job “{job.name}”; a restore does not."
            for job in jobs
            if job.id in following and not redirects.heir
        ]

    def _drop_records(self, deleted: Sequence[Skill]) -> None:
        """A record stays as long as any remaining skill could be recorded under its key."""
        gone = {skill.key for skill in deleted}
        remaining = [skill for skill in self._snapshot.skills if skill.key not in gone]
        claimed = {key for skill in remaining for key in (skill.name, skill.path, skill.folder.name)}
        live = Counter(skill.name for skill in remaining if skill.live)
        for skill in deleted:
            for key in set(self._records.keys_of(skill)) - claimed:
                self._records.all.pop(key, None)
            if skill.live and skill.name in self._records.all and not live[skill.name]:
                self._records.set_state(skill.name, State.ARCHIVED)  # it now belongs to the copy in the archive


def _why(job: str, references: Sequence[Reference]) -> str:
    return next(
        (f": {one.left}" for one in references if one.holder is Holder.JOB and one.part == job and one.left), ""
    )
