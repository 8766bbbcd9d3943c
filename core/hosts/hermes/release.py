"""Which release of Hermes uses a home. Nothing records that for sure, so this goes by signs."""

import os
import re
from enum import Enum, auto
from pathlib import Path

from trimtab.core.hosts.hermes import layout
from trimtab.core.text.files import text_or_nothing

_BASELINE, _BASELINE_CONFIG = (0, 19, 0), 33
_SHORTER_AGEING_FROM = 44  # the _config_version whose defaults are 14 and 30 days


class Release(Enum):
    BASELINE = auto()  # 0.19.0, or before it
    UNKNOWN = auto()
    NEWER = auto()


def release_of(home: Path, config_version: object = None) -> Release:
    """An upgrade leaves the old stamps in place for a while, so any sign of a newer release outweighs them."""
    newer = [config_version > _BASELINE_CONFIG] if isinstance(config_version, int) else []
    if checked := re.search(r'"ver":\s*"(\d{1,4})\.(\d{1,4})\.(\d{1,4})', text_or_nothing(home / layout.UPDATE_CHECK)):
        newer.append(tuple(map(int, checked.groups())) > _BASELINE)
    if any(newer) or any(os.path.exists(home / path) for path in layout.NEWER_FILES):
        return Release.NEWER
    return Release.BASELINE if newer else Release.UNKNOWN


def ages_sooner(config_version: object) -> bool:
    """Releases with a ledger kept the longer thresholds at first, so only the config's version tells."""
    return isinstance(config_version, int) and config_version >= _SHORTER_AGEING_FROM
