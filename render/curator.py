"""The curator's standing, a past merge, and a finding."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

import humanize
from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.curator import Curator, Pause
from trimtab.core.text.words import count
from trimtab.render.findings import SEVERITY_TONES
from trimtab.render.text import Hanging, ago, facts, safe, since

if TYPE_CHECKING:
    from trimtab.core.curator.merge_coverage import Carried
    from trimtab.core.curator.past_merges import AbsorbedSkill
    from trimtab.core.skills.checks import Flaw


def standing(curator: Curator, host: str) -> Text:
    if not curator.enabled:
        return safe("Switched off in the config", "warn")
    if not curator.acts_unasked and curator.pause is not Pause.ALL:
        return safe("Archives idle skills only when you approve", "good")
    return safe("Paused", "warn") if curator.pause is Pause.ALL else safe(f"{host} archives idle skills without asking")


def last_pass(curator: Curator, now: datetime) -> str:
    return since(curator.last_run, now) if curator.last_run else "never"


def next_pass(curator: Curator, now: datetime) -> str | None:
    """None if no pass is coming."""
    if not curator.enabled or curator.pause is Pause.ALL:
        return None
    if curator.due is None and not curator.starts_itself:
        return None
    if curator.due is None:
        return f"due {count(curator.interval_hours, 'hour')} after the agent first checks"
    return "due now" if curator.due <= now else f"due in {humanize.naturaldelta(curator.due - now)}"


def thresholds(curator: Curator) -> Text:
    def days(setting: str, number: int) -> str:
        return count(number, "idle day") + (" (default)" if setting in curator.assumed else "")

    stale, archive = (
        days("stale_after_days", curator.stale_after_days),
        days("archive_after_days", curator.archive_after_days),
    )
    unsure = "; Trimtab assumes that bundled skills are exempt" if "prune_builtins" in curator.assumed else ""
    return safe(f"Stale after {stale}, archived after {archive}{unsure}")


def share_cell(absorbed: AbsorbedSkill) -> Text:
    if absorbed.carried is None:
        return safe("unknown", "bad")
    return safe(
        f"{absorbed.carried.percent}%", "good" if absorbed.carried.complete else "muted" if absorbed.live else "warn"
    )


def loss(absorbed: AbsorbedSkill) -> str:
    if absorbed.carried is None:
        return "no copy is left"
    missing = [(len(absorbed.carried.missing_lines), "line"), (len(absorbed.carried.missing_files), "file")]
    lost = " and ".join(count(*part) for part in missing if part[0])
    return "live again" if absorbed.live else f"{lost} missing" if lost else "nothing missing"


def absorbed_detail(absorbed: AbsorbedSkill, now: datetime) -> RenderableType:
    merge, found = absorbed.merge, absorbed.carried
    if absorbed.target is None:
        heir = f"{merge.into}, which no longer exists"
    else:
        heir = (
            f"{merge.into}, now in " if absorbed.target.skill.name != merge.into else ""
        ) + absorbed.target.skill.path
    table = facts(
        ("Merged into", heir),
        ("Recorded", f"{ago(merge.at, now)}, in {merge.source}" if merge.at else merge.source),
        ("Kept", _arrived(found) if found else None),
        (
            "Copy",
            f"{'live again at ' if absorbed.live else ''}{absorbed.where}"
            if absorbed.where
            else safe("none is left", "bad"),
        ),
        ("Missing files", ", ".join(found.missing_files) or None if found else None),
    )
    if not (found and found.missing_lines):
        return table
    rows = [(safe(f"{number:>4}", "muted"), safe(text.strip(), "removed")) for number, text in found.missing_lines]
    return Group(table, Text(), safe("Lines that the merge lost:", "strong"), Hanging(rows))


def _arrived(found: Carried) -> str:
    return (
        f"{found.percent}%: {found.lines - len(found.missing_lines):,} of {count(found.lines, 'line')}"
        + (f" ({found.reworded:,} reworded)" if found.reworded else "")
        + (f", {found.files - len(found.missing_files):,} of {count(found.files, 'file')}" if found.files else "")
    )


def severity_cell(finding: Flaw) -> Text:
    return safe("advice", "muted") if finding.advice else safe(finding.severity, SEVERITY_TONES[finding.severity])
