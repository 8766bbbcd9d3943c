"""Erase Trimtab's own copies of the secrets that a change took out, in every profile."""

from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.history.erasure import Erasure
from trimtab.core.history.forget import erase
from trimtab.core.secrets.traces import other_profiles
from trimtab.core.workspace import Workspace


class Erased(Struct, frozen=True):
    copies: int
    left: dict[str, str]  # why the copies of another profile are still there, by its name


def reaches_other_profiles(erasures: Sequence[Erasure]) -> bool:
    """Only a redaction is about the value wherever it is."""
    return any(erasure.redacted for erasure in erasures)


def erase_everywhere(workspace: Workspace, erasures: Sequence[Erasure]) -> Erased:
    copies, left = erase(workspace, erasures), {}
    for other in other_profiles(workspace) if reaches_other_profiles(erasures) else ():
        try:
            other.cache.erase()
            copies += erase(other, erasures) if other.state.path.exists() else 0
        except (TrimtabError, OSError) as error:
            left[other.host.profile] = str(error)
    return Erased(copies, left)
