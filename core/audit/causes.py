"""One row for each cause: a secret, or one line, wherever it is repeated."""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.findings import Finding
from trimtab.core.history.alerts import Alert
from trimtab.core.safety.scanner import about_a_secret
from trimtab.core.safety.secret_rules import KINDS


class Cause(Struct, frozen=True):
    """The `alert` is that of its worst place. For a secret, its finding has the value's id, and quotes only that."""

    alert: Alert
    places: tuple[Finding, ...]

    @property
    def finding(self) -> Finding:
        return self.alert.finding


def causes(alerts: Iterable[Alert], dismissed: Collection[str] = ()) -> list[Cause]:
    """The worst first. A place that was dismissed by itself is a cause of its own, so that it can be brought back."""
    groups: dict[tuple[str, bool], list[tuple[Alert, Finding]]] = {}
    for alert in alerts:
        for finding in [alert.finding] if alert.finding.id in dismissed else _by_value(alert.finding):
            groups.setdefault((finding.id, finding.set_aside), []).append(
                (replace(alert, finding=finding), alert.finding)
            )
    found = [
        Cause(min((alert for alert, _ in group), key=_rank), tuple(place for _, place in group))
        for group in groups.values()
    ]
    return sorted(found, key=lambda cause: _rank(cause.alert))


def _by_value(finding: Finding) -> Iterator[Finding]:
    if not finding.secrets:
        yield finding
    for value in finding.secrets:
        severity, message = about_a_secret(value.kind, value.sure)
        yield replace(finding, id=value.id, severity=severity, message=message, text=value.text, secrets=(value,))


def _rank(alert: Alert) -> tuple[int, int]:
    """Secrets come after the other findings of their level, in the order of the harm that they can do."""
    finding = alert.finding
    return finding.severity.rank, min((1 + KINDS.index(value.kind) for value in finding.secrets), default=0)
