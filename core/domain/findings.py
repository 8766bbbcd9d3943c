"""Something that a scan, an audit or a check has found."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from msgspec import Struct


class Severity(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class SecretMention(Struct, frozen=True):
    """One value on a line. Its `id` is the same wherever the value is."""

    id: str
    kind: str
    sure: bool
    text: str  # the mask, after the words that lead up to it


class Finding(Struct, frozen=True):
    """`id` stands for the rule and the content, wherever that moves to. A dismissal goes by it."""

    rule: str
    severity: Severity
    path: str
    line: int | None
    message: str
    id: str = ""
    text: str = ""  # the line, with secrets masked
    secrets: tuple[SecretMention, ...] = ()
    set_aside: bool = False  # it is in a skill that is still as its maker published it

    def is_among(self, dismissed: Collection[str]) -> bool:
        """A secret can be dismissed for all of its places at once."""
        return self.id in dismissed or (bool(self.secrets) and all(value.id in dismissed for value in self.secrets))

    def stands(self, dismissed: Collection[str]) -> bool:
        return not (self.set_aside or self.is_among(dismissed))


def by_severity(findings: Sequence[Finding]) -> str:
    """Such as `2 high, 1 low`."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{counts[level]:,} {level}" for level in Severity if counts[level])


def high(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.HIGH]
