"""The usage records and the list of suppressed skills, as one change edits them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Origin, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.hermes import layout, usage
from trimtab.core.hosts.hermes.catalog import usage_keys
from trimtab.core.hosts.hermes.config import HermesConfig, read_config
from trimtab.core.hosts.hermes.forecast import archived_by, exemption, next_pass
from trimtab.core.hosts.hermes.sidecars import Sidecars, read_sidecars
from trimtab.core.journal.draft import Draft
from trimtab.core.text.files import BOM, plain, styled_like


class UsageRecords:
    """Each file is parsed once however many skills change, and not at all if none does. `save` comes last."""

    def __init__(self, home: Path, snapshot: Snapshot, draft: Draft) -> None:
        self._home, self._snapshot, self._draft = home, snapshot, draft
        self._now = snapshot.taken.isoformat()
        self._live = Counter(skill.name for skill in snapshot.skills if skill.live)
        self._gone: Counter[str] = Counter()
        self._suppressed: dict[str, bool] = {}
        self._restarted: list[str] = []

    @cached_property
    def all(self) -> dict[str, Any]:
        try:
            return usage.parse_usage(self._draft.text(layout.USAGE))
        except Unreadable as error:
            raise Unreadable(error.path, f"{error.cause}. `trimtab curator repair` recovers what it can.") from error

    def of(self, name: str) -> usage.Record:
        """Created if there is none."""
        if not isinstance(self.all.get(name), dict):
            self.all[name] = usage.new_record(self._snapshot.taken)
        return self.all[name]  # type: ignore[no-any-return]

    def keys_of(self, skill: Skill) -> list[str]:
        return usage_keys(skill.name, skill.relative, self._live)

    def reserved(self, name: str) -> bool:
        sidecars = self._settings[1]
        return name in sidecars.bundled | sidecars.hub_names

    def set_state(self, name: str, state: State) -> None:
        self.of(name)["state"] = state.value
        if state is not State.STALE:
            self.of(name)["archived_at"] = self._now if state is State.ARCHIVED else None

    def archived(self, skill: Skill) -> None:
        self._gone[skill.name] += 1
        if self._gone[skill.name] == self._live[skill.name]:  # otherwise a live skill still shares the record
            self.set_state(skill.name, State.ARCHIVED)
        if skill.origin is Origin.BUNDLED:
            self._suppressed[skill.name] = True  # or Hermes's next update would put it back

    def deleted(self, skills: Sequence[Skill]) -> None:
        """A record stays as long as any remaining skill could be recorded under its key."""
        gone = {skill.key for skill in skills}
        remaining = [skill for skill in self._snapshot.skills if skill.key not in gone]
        claimed = {key for skill in remaining for key in (skill.name, skill.relative, skill.folder.name)}
        live = {skill.name for skill in remaining if skill.live}
        for skill in skills:
            for key in set(self.keys_of(skill)) - claimed:
                self.all.pop(key, None)
            if skill.live and skill.name in self.all and skill.name not in live:
                self.set_state(skill.name, State.ARCHIVED)  # it now belongs to the copy in the archive

    def restored(self, skill: Skill) -> None:
        self._suppressed[skill.name] = False
        if usage.records_under(self.all, [skill.name]):
            self.set_state(skill.name, State.ACTIVE)
            self.restart_clocks([skill.name], always=True)

    def patched(self, name: str) -> None:
        for record in usage.records_under(self.all, [name]):
            for field in ("patch_count", *(["patch_generation"] if "patch_generation" in record else [])):
                record[field] = usage.counter(record, field) + 1
            record["last_patched_at"] = self._now

    def hand_over(self, survivor: Skill, absorbed: Sequence[Skill]) -> None:
        own = self.keys_of(survivor)
        keys = dict.fromkeys(key for skill in absorbed for key in self.keys_of(skill) if key not in own)
        if history := usage.records_under(self.all, keys):
            usage.inherit(self.of(survivor.name), history)

    def restart_clocks(self, names: Iterable[str], always: bool = False) -> None:
        """Mark as viewed, without touching a counter, those that Hermes's next pass would archive."""
        config, sidecars = self._settings
        when = next_pass(sidecars.last_run, config, self._snapshot.taken)
        for name in names:
            for record in usage.records_under(self.all, [name]):
                recorded = usage.read_record(record)
                own = Origin.AGENT if recorded.by_agent else Origin.MANUAL
                origin = (
                    Origin.HUB if name in sidecars.hub_names else Origin.BUNDLED if name in sidecars.bundled else own
                )
                ages = not exemption(name, origin, recorded.pinned, config, sidecars)
                if ages and (always or archived_by(recorded, config, when)):
                    record["last_viewed_at"] = self._now
                    self._restarted.append(name)

    def save(self) -> list[str]:
        """Put the files into the draft. Returns what the operator should be told."""
        if "all" in vars(self) and self.all != usage.parse_usage(source := self._draft.text(layout.USAGE)):
            # With a BOM, Hermes 0.19.0 would see nothing of the change.
            self._draft.write(layout.USAGE, usage.render_usage(self.all, source).removeprefix(BOM), 0o600)
        if self._suppressed:
            listed = self._draft.text(layout.SUPPRESSED) or ""
            if (changed := with_names(listed, self._suppressed)) != listed:
                self._draft.write(layout.SUPPRESSED, changed, 0o600)
        if not self._restarted:
            return []
        verb, them = ("are", "them") if self._restarted[1:] else ("is", "it")
        names = ", ".join(self._restarted)
        return [f"{names} {verb} marked as viewed now, so that Hermes's next curator run does not archive {them}."]

    @cached_property
    def _settings(self) -> tuple[HermesConfig, Sidecars]:
        return read_config(self._home, []), read_sidecars(self._home, [])


def with_names(source: str, wanted: dict[str, bool]) -> str:
    """The list of suppressed skills with these names in or out."""
    had = set(names_in(source))
    names = {name for name in had | wanted.keys() if wanted.get(name, True)}
    return source if names == had else styled_like(source, "".join(f"{name}\n" for name in sorted(names)))


def names_in(source: str) -> list[str]:
    return [name for line in plain(source).split("\n") if (name := line.strip())]


def revert_suppressed(before: str, after: str, current: str) -> str:
    old, new = set(names_in(before)), set(names_in(after))
    return with_names(current, {name: name in old for name in old ^ new})
