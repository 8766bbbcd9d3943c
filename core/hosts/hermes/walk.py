"""Where Hermes looks for skills."""

from trimtab.core.domain.skills import SUPPORT
from trimtab.core.hosts.shared.scan import WalkRules
from trimtab.core.skills.package import GENERATED

_SKIPPED = GENERATED | {".github", ".hub", ".archive", "site-packages", ".tox", ".nox"}


def is_scanned(folder_name: str) -> bool:
    return folder_name not in _SKIPPED


WALK = WalkRules(is_scanned, SUPPORT, category_file="DESCRIPTION.md")
