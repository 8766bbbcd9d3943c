"""The folders that Hermes loads skills from."""

from pathlib import Path

from msgspec.structs import replace

from trimtab.core.domain.skills import Origin
from trimtab.core.hosts.hermes import layout
from trimtab.core.hosts.hermes.config import HermesConfig
from trimtab.core.hosts.hermes.learned_files import WALK, is_scanned
from trimtab.core.hosts.shared.address import real
from trimtab.core.hosts.shared.roots import Root
from trimtab.core.hosts.shared.scan import SkillFolder

CREATED = "skills.create_dir"  # the label of that root
_ALSO_SKIPPED = frozenset({".curator_backups", ".locks", ".hermes-dist"})
_NEWER_WALK = replace(WALK, enters=lambda name: is_scanned(name) and name not in _ALSO_SKIPPED)


def roots_of(home: Path, config: HermesConfig) -> list[Root]:
    """The one whose names win comes first."""
    walk, second = _NEWER_WALK if config.newer else WALK, second_root(home, config)
    external = (Root(folder, "", walk, Origin.EXTERNAL) for folder in config.skills.external_dirs)
    return [Root(home / layout.SKILLS, "", walk), *([Root(second, CREATED, walk)] if second else []), *external]


def second_root(home: Path, config: HermesConfig) -> Path | None:
    """`skills.create_dir`, unless it is just a category in `skills/`."""
    folder = config.skills.create_dir
    return None if folder is None or folder.is_relative_to(real(home / layout.SKILLS)) else folder


def mirror_of(found: SkillFolder, config: HermesConfig) -> str | None:
    """The organisation whose synced folder holds the skill."""
    if not config.newer or not found.path.startswith(f"{layout.MIRRORS}/"):
        return None
    return found.path.split("/")[1]
