"""Choose the name of the variable that stands in for a secret."""

import re
from collections.abc import Collection
from itertools import count
from pathlib import PurePosixPath

from trimtab.core.domain.skills import SUPPORT
from trimtab.core.safety.secrets import mask
from trimtab.core.secrets.inventory import KnownSecret, Place
from trimtab.core.text.stop_words import STOP_WORDS

VALID = r"[A-Za-z_][A-Za-z0-9_]{0,79}"
_KINDS = {"password": "PASSWORD", "pass": "PASSWORD", "token": "TOKEN", "secret": "SECRET", "key": "KEY"}
_ASSIGNED = r"""(?<![\w$-])(?:\$\{)?([A-Z][A-Z0-9_]*(?:PASS|PWD|TOKEN|SECRET|KEY)[A-Z0-9_]*)"""
_ASSIGNED += r"""["'`\]]?(?::?-|\) or ["']|[\s:=,"'`]+)$"""
_VAGUE = {*_KINDS, "api", "login", "user", "username", "admin", "root", "bearer", "authorization"}
_COMMANDS = {"export", "echo", "curl", "wget", "sshpass"}


def name_for(secret: KnownSecret, taken: Collection[str], in_use: Collection[str], values: Collection[str]) -> str:
    """The name that the text gives it, or else one made from its label.

    That avoids the names that are `in_use`, and every word of the `values` of secrets.
    """
    given = (match[1] for place in secret.places if (match := re.search(_ASSIGNED, place.lead)))
    own = next((name for name in given if not set(name.lower().split("_")) <= _VAGUE), None)
    name, avoided = own or _invented(secret, " ".join(values).lower()), {*taken, *(() if own else in_use)}
    candidates = (f"{name}_{n}" if n > 1 else name for n in count(1))
    return next(candidate for candidate in candidates if candidate not in avoided)


def _invented(secret: KnownSecret, values: str) -> str:
    usual = "KEY" if "key" in secret.mention.kind else "TOKEN" if "token" in secret.mention.kind else "PASSWORD"
    for place in secret.places:
        label = re.split(r"[.;,(] ", re.sub(r"\S*(?:@|://)\S*", "", mask(place.lead)))[-1]
        words = re.findall(r"(?<![\w.])[a-z]{3,20}(?![\w.])", re.sub("[_-]", " ", label.lower()))
        kind = next((_KINDS[word] for word in reversed(words) if word in _KINDS), None)
        subjects = [word for word in words if word not in _VAGUE | _COMMANDS | STOP_WORDS and word not in values]
        if subjects and kind and not re.search(r"[=(]", label):
            return f"{subjects[-1].upper()}_{kind}"
    return f"{_folder_name(secret.places[-1])}_{usual}"


def _folder_name(place: Place) -> str:
    """Of the skill that the file is in."""
    folders = PurePosixPath(place.path).parts[:-1]
    own = next(
        (folders[n - 1] for n, folder in enumerate(folders) if n and folder in SUPPORT),
        folders[-1] if folders[1:] else "",
    )
    return "_".join(re.findall(r"[A-Z][A-Z0-9]*", own.upper())[:2]) or "SAVED"
