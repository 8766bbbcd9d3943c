"""Read a Hermes home into a snapshot."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.memory import Bank
from trimtab.core.domain.settings import Settings
from trimtab.core.domain.skills import MAX_SKILL_CHARS, SKILL_FILE, SkillRules
from trimtab.core.domain.snapshot import Problem, Snapshot, Update
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.catalog import HermesCatalog
from trimtab.core.hosts.hermes.config import HermesConfig, read_config
from trimtab.core.hosts.hermes.forecast import curator_of
from trimtab.core.hosts.hermes.index import build_index, categories_in, visibility_of
from trimtab.core.hosts.hermes.learned_files import WALK
from trimtab.core.hosts.hermes.memory_files import read_memory, read_soul
from trimtab.core.hosts.hermes.mismatches import mismatches
from trimtab.core.hosts.hermes.other_homes import reach_around
from trimtab.core.hosts.hermes.preloads import with_preloads
from trimtab.core.hosts.hermes.roots import mirror_of, roots_of, second_root
from trimtab.core.hosts.hermes.same_machine import runs_here
from trimtab.core.hosts.hermes.sidecars import Sidecars, read_sidecars
from trimtab.core.hosts.shared.catalog import Built, with_distinct_paths
from trimtab.core.hosts.shared.other_homes import OtherHomes, Reach
from trimtab.core.hosts.shared.scan import Scan, Scanner


class _Reusable(Struct, frozen=True):
    """The parts of a reading that an update can take over, as long as the `context` of every skill is the same."""

    context: tuple[HermesConfig, Sidecars]
    scans: dict[str, Scan]
    reach: Reach
    skills: Built


def read_snapshot(
    home: Path, settings: Settings, now: datetime, neighbours: OtherHomes, update: Update | None
) -> Snapshot:
    problems: list[Problem] = []
    config = read_config(home, problems)
    memory = read_memory(home, config, settings)
    problems += [Problem(file.path, note) for file in memory if (note := file.problem or file.misreading)]
    if not any((home / name).exists() for name in layout.MARKERS):
        problems.append(Problem(str(home), f"has none of {', '.join(layout.MARKERS)}. Is it a Hermes home?"))
    sidecars = read_sidecars(home, problems)
    context = config, replace(sidecars, usage={}, curator={})
    if update and isinstance(earlier := update.earlier.reusable, _Reusable) and earlier.context == context:
        scanner, reach, built = Scanner(earlier.scans, update.changed), earlier.reach, earlier.skills
    else:
        scanner, reach, built = Scanner(), reach_around(home, config.skills.external_dirs, neighbours), {}

    roots = roots_of(home, config)
    scans = [(root, scanner.scan(root.folder, root.walk)) for root in roots]
    archives = [(root, scanner.scan(root.folder, root.walk, layout.ARCHIVE)) for root in roots if root.origin.owned]
    every_scan = [scan for _, scan in (*scans, *archives)]
    seen = {way.found.key: way for sources, _ in built.values() for way in sources.ways}
    live, unlisted = (
        [],
        [found for folder in config.skills.project_dirs for found in Scanner().scan(folder, WALK).skills],
    )
    for root, found in ((root, found) for root, scan in scans for found in scan.skills):
        if mirror_of(found, config) not in (None, config.skills.active_mirror):
            unlisted.append(found)
        else:
            way = seen.get(found.key)
            live.append(way if way and way.found is found else visibility_of(found, root, config))
    index = build_index(live, categories := categories_in([scan for _, scan in scans]))
    catalog = HermesCatalog(live, index, reach, config, sidecars, now)
    archived = (visibility_of(found, root, config) for root, scan in archives for found in scan.skills)
    skills = with_preloads(catalog.skills(archived, built), config.skills.auto_load, problems)
    if second_root(home, config):
        skills = list(with_distinct_paths(skills))

    curator = curator_of(skills, config, sidecars, problems, now)
    faults = [(fault.path, fault.cause) for scan in every_scan for fault in scan.faults]
    broken = [(skill, skill.file.problem) for skill in skills if skill.file.problem]
    all_seen = config.readable and not (faults or broken or config.skills.lacks_a_folder)
    faults += [(f"{skill.key}/{SKILL_FILE}", problem) for skill, problem in broken if skill.live]
    return Snapshot(
        now,
        memory,
        tuple(skills),
        index.total,
        (*problems, *(Problem(path.removeprefix(f"{home}/"), cause) for path, cause in faults)),
        _watched_folders(home, every_scan),
        curator,
        tuple(mismatches(skills, unlisted, sidecars, all_seen)),
        settings,
        config.sandboxed,
        config.hooked,
        config.reviews,
        bank_of(home),
        instructions=read_soul(home, config),
        runs_here=runs_here(home, config, memory),
        rules=SkillRules(patch_limit=MAX_SKILL_CHARS),
        categories=categories,
        terminal_hooked=config.terminal_hooked,
        reusable=_Reusable(context, scanner.scans, reach, catalog.built),
    )


def bank_of(home: Path) -> Bank:
    """Anywhere but in the usual place, Hermes runs with its home in a variable."""
    usual = home == Path(os.path.realpath(os.path.expanduser("~/.hermes")))
    return Bank(layout.BANK, f"{'~/.hermes' if usual else '$HERMES_HOME'}/{layout.BANK}")


def _watched_folders(home: Path, scans: Iterable[Scan]) -> frozenset[str]:
    folders = {str(home / folder) for folder in (layout.BUNDLES, "pending", *layout.PENDING.values())}
    for file in (home / path for path in layout.READ_FILES):
        folders |= {os.path.realpath(file.parent), os.path.dirname(os.path.realpath(file))}
    return frozenset(filter(os.path.isdir, folders)).union(*(scan.folders for scan in scans))
