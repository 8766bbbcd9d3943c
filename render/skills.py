"""Skills: a row's cells, and the full detail."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

import humanize
from rich.console import Group, RenderableType
from rich.text import Text

from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Guard, Origin, Skill, State, Transition
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import escaped, excerpt, shown
from trimtab.core.skills.description import masked_line
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.package import list_files, skill_text
from trimtab.core.text.words import count
from trimtab.render.text import ago, facts, line, safe

_STATE_TONES = {State.ACTIVE: "good", State.STALE: "warn", State.DISABLED: "muted", State.ARCHIVED: "muted"}
_SHORT = {State.ACTIVE: "active", State.STALE: "stale", State.ARCHIVED: "archive"}
_DOES = {State.ACTIVE: "reactivate it", State.STALE: "mark it stale", State.ARCHIVED: "archive it"}
_PIN = {
    None: "It will not be archived or merged. The agent can still edit it, and the audit reports that.",
    True: "It will not be archived or merged, and the hook stops the agent's skill tool from editing it.",
    False: "It will not be archived or merged. The agent can still edit it until you set up `trimtab hook`.",
}
_HAND_WRITTEN = (
    "It stays, even if unused, since it is hand-written. To have it archived once idle, press o in the Catalog or run "
    "`trimtab curator adopt`."
)
_HELD = {Guard.PINNED: "pinned", Guard.UNKNOWN: "unknown", Guard.READ_ONLY: "read-only", Guard.SCHEDULED: "cron job"}
_FILES_LISTED = 40
USAGE_COLUMNS = ("Last active", "Next", "Uses")
NO_USAGE = "This home has no usage data, so Trimtab cannot tell which skills are unused."


def usage_note(skills: Sequence[Skill]) -> str | None:
    """To go under a list that shows their use."""
    common = sum(bool(skill.other_readers) for skill in skills)
    return (
        f"Other agents can read the folder of {count(common, 'skill')} too, and that use is not counted."
        if common
        else None
    )


def state_cell(skill: Skill) -> Text:
    return safe(skill.state.value, _STATE_TONES[skill.state])


def _is_hidden(skill: Skill) -> bool:
    """Whether it is left out of the index although nobody disabled or archived it."""
    return skill.state in (State.ACTIVE, State.STALE) and any(remark.label == "hidden" for remark in skill.remarks)


def name_cell(skill: Skill) -> Text:
    labels = ", ".join(remark.label for remark in skill.remarks)
    return line(skill.name) + safe(f"  {labels}" if labels else "", "bad" if skill.file.problem else "warn")


def activity(skill: Skill, now: datetime) -> str:
    if skill.usage is None or skill.usage.anchor is None:
        return f"~{ago(skill.last_seen, now)}" if skill.last_seen else "no data"
    if skill.usage.last_activity:
        return ago(skill.usage.last_activity, now)
    return "new" if (now - skill.usage.anchor).days < 7 else "never used"


def counters(skill: Skill) -> list[str]:
    usage = skill.usage
    return [f"{number:,}" for number in (usage.uses, usage.views, usage.patches)] if usage else ["–"] * 3


def outlook(skill: Skill, now: datetime) -> Text:
    """The next transition and the days until it, or a word for why there is none."""
    if change := skill.ageing.next or skill.ageing.by_host:
        when = "due" if change.at <= now else f"{_days(change, now):,}d"
        urgent = skill.ageing.by_host or (change.state is State.ARCHIVED and change.at <= now)
        return safe(f"{_SHORT[change.state]} {when}{'!' if skill.ageing.by_host else ''}", "warn" if urgent else "")
    if not skill.live:
        return Text()
    held = next((word for guard, word in _HELD.items() if guard in skill.guards), None)
    unmanaged = "stays" if skill.origin is Origin.MANUAL or skill.usage else "no data"
    return safe(held or unmanaged, "muted")


def forecast(skill: Skill, snapshot: Snapshot) -> Text | None:
    """The next transition in full, or why there is none."""
    now, curator = snapshot.taken, snapshot.curator
    if (change := skill.ageing.next or skill.ageing.by_host) is None:
        if (why := skill.ageing.exempt) and why.endswith("until you adopt it"):
            return safe(_HAND_WRITTEN)
        return safe(f"It stays for now: {why}.") if why else None
    when = f"in {count(_days(change, now), 'day')}, on {change.at.astimezone():%Y-%m-%d}"
    when = "at the curator's next run" if change.at <= now else when
    setting = "archive" if change.state is State.ARCHIVED else "stale"
    days = curator.archive_after_days if change.state is State.ARCHIVED else curator.stale_after_days
    rule = f"after {count(days, 'idle day')}{', the default' if f'{setting}_after_days' in curator.assumed else ''}"
    rule = "it has been used since it went stale" if change.state is State.ACTIVE else rule
    paused = "; the curator is paused" if curator.pause is Pause.ALL else ""
    if skill.ageing.by_host:
        held = " once it is resumed" if curator.pause is not Pause.NONE else ""
        threat = f"The agent's own curator{held} would {_DOES[change.state]} {when}."
        return safe(f"Trimtab leaves it: {skill.ageing.exempt}. {threat}", "warn")
    return safe(f"{change.state.capitalize()} {when}") + safe(f" ({rule}{paused})", "muted")


def _days(change: Transition, now: datetime) -> int:
    return math.ceil((change.at - now) / timedelta(days=1))


def totals(snapshot: Snapshot) -> Text:
    counts = snapshot.skill_counts()
    return safe(" · ".join(f"{number:,} {name}" for name, number in counts.items()))


def index_cost(snapshot: Snapshot) -> Text:
    listed = sum(skill.index.cost > 0 for skill in snapshot.skills)
    limit = "" if snapshot.index_limit is None else f"/{snapshot.index_limit:,}"
    index = safe(f"Index: {snapshot.index_cost:,}{limit} chars a turn", "strong")
    whole = sum(skill.preload_cost > 0 for skill in snapshot.skills)
    more = f", and {snapshot.preload_cost:,} for {whole:,} loaded in full" if whole else ""
    return index + safe(f" for {count(listed, 'skill')}", "muted") + safe(more, "strong")


def catalog_cells(skill: Skill, now: datetime, found: str = "") -> dict[str, Text]:
    """By the title of each column. `found` is a line from inside the skill, to show in place of its description."""
    hidden = _is_hidden(skill)
    labels = ", ".join(remark.label for remark in skill.remarks if not (hidden and remark.label == "hidden"))
    remarks = safe(f"{labels}  " if labels else "", "bad" if skill.file.problem else "warn")
    return {
        "Name": line(skill.name),
        "Description": remarks + (line(found, "accent") if found else line(excerpt(skill.description, 120), "muted")),
        "State": safe("hidden", "muted") if hidden else state_cell(skill),
        "Pin": safe("pin" if skill.pinned else "", "accent"),
        "LRU": Text(str(skill.lru_rank or "–")),
        "Last active": safe(activity(skill, now), "" if skill.usage else "muted"),
        "Next": outlook(skill, now),
        "Origin": safe(skill.origin, "" if skill.origin.owned else "muted"),
        "Uses": Text(counters(skill)[0]),
        "Chars": Text(f"{skill.file.chars:,}"),
    }


def skill_detail(skill: Skill, snapshot: Snapshot, reveal: bool = False) -> RenderableType:
    """Reads the skill's files, so call it off the interface thread."""
    usage = skill.usage
    used = count(usage.uses, "use") if usage else ""
    if usage and not usage.only_uses:
        used += f", {count(usage.views, 'view')}, {count(usage.patches, 'patch', 'patches')}"
    body: RenderableType
    try:
        listing = [f"{name} ({humanize.naturalsize(status.st_size)})" for name, status in list_files(skill.folder)]
        text = shown(skill_text(skill).replace("\r\n", "\n").removeprefix("\ufeff"), reveal)
        body = Text(text) if skill.file.problem else rendered(parse_skill(text).body)
    except Unreadable as error:
        listing, body = [], safe(str(error), "bad")
    more = f", and {len(listing) - _FILES_LISTED:,} more" if len(listing) > _FILES_LISTED else ""
    when = "more a turn, since it is always loaded" if skill.preload_cost else "when loaded"
    table = facts(
        (
            "Model sees",
            as_the_model_sees(skill) if skill.index.cost else safe("nothing: it is not in the index", "muted"),
        ),
        ("In full", skill.description if skill.is_cut or not skill.index.cost else None),
        ("Cost", f"{skill.index.cost:,} chars a turn in the index; {skill.file.chars:,} chars {when}"),
        ("Usage", " · ".join(filter(None, (used, activity(skill, snapshot.taken))))),
        (
            "",
            safe("Taken from past conversations, since it has no usage record.", "muted") if skill.last_seen else None,
        ),
        ("", safe(skill.usage_caveat, "muted") if skill.usage_caveat else None),
        ("LRU", _lru(skill, snapshot)),
        ("Next", forecast(skill, snapshot)),
        ("Pin", _PIN[snapshot.edit_lock] if skill.pinned and skill.live else None),
        ("Protected", skill.protected if skill.live and skill.protected != skill.ageing.exempt else None),
        *((remark.label.capitalize(), safe(remark.detail, "warn")) for remark in skill.remarks),
        ("Folder", skill.key if skill.origin is Origin.EXTERNAL or not snapshot.rules.names_clash else skill.path),
        ("Files", ", ".join(listing[:_FILES_LISTED]) + more or None),
    )
    return Group(table, Text(), body)


def _lru(skill: Skill, snapshot: Snapshot) -> Text | None:
    if skill.lru_rank is None:
        return None
    ranked = sum(other.lru_rank is not None for other in snapshot.skills)
    return safe(f"{skill.lru_rank:,} of {ranked:,}") + safe(" (least recently used: 1 has been idle longest)", "muted")


def as_the_model_sees(skill: Skill, tone: str = "strong") -> Text:
    seen = masked_line(skill)
    return safe(f"{skill.name}: {seen}" if seen else skill.name, tone)


def rendered(markdown: str) -> RenderableType:
    """HTML stays visible as text, since the model reads it, and links are not made clickable."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown  # brings Pygments

    view = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    view.parsed = parser.disable(["entity", "image", "reference"]).parse(markdown)
    for token in view.parsed:
        for child in token.children or ():
            child.content = escaped(child.content)  # an autolink is shown percent-decoded
            child.attrs = {name: escaped(str(value)) for name, value in child.attrs.items()}
    return view
