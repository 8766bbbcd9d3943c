"""Something that a scan, an audit or a check has found."""

from collections import Counter
from collections.abc import Iterable, Sequence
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


class Finding(Struct, frozen=True):
    """`id` stands for the rule and the content, wherever that moves to. A dismissal goes by it."""

    rule: str
    severity: Severity
    path: str
    line: int | None
    message: str
    id: str = ""
    text: str = ""  # the line, with secrets masked


def by_severity(findings: Sequence[Finding]) -> str:
    """Such as `2 high, 1 low`."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(f"{counts[level]:,} {level}" for level in Severity if counts[level])


def high(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.HIGH]
