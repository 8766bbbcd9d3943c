"""Copy skills or entries to other profiles: ask which, show one approval for them all, and say how each went."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from msgspec.structs import replace
from rich.console import Group
from rich.text import Text

from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.domain.change import Change
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.memory import Entry
from trimtab.core.domain.skills import EDITING, Skill
from trimtab.core.profiles.batch import Request, Result, approve_each, prepare, preview_of_all
from trimtab.core.profiles.comparison import Compared, holders_of
from trimtab.core.profiles.entries import compare_entries, locate
from trimtab.core.profiles.entry_requests import entry_copying
from trimtab.core.profiles.siblings import Profile, find_profiles, others_than, read_profiles
from trimtab.core.profiles.skill_requests import skill_copying
from trimtab.core.profiles.skills import ComparedSkill, SkillCopy, compare_skills
from trimtab.core.safety.display import excerpt, shown
from trimtab.core.text.words import count
from trimtab.render.text import safe
from trimtab.tui.dialogs.approval import Approval, ask_why
from trimtab.tui.dialogs.choices import ChooseOne, ChooseSeveral
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.screens.pane import Pane

_GROUP = "approve"


class ChooseProfiles(ChooseSeveral):
    """With nothing ticked, Enter takes the profile that the cursor is on."""

    def action_accept(self) -> None:
        if not self._chosen:
            self.action_tick()
        super().action_accept()


def copy_skills(pane: Pane, skills: Sequence[Skill], source: str | None = None) -> None:
    """`source` is the profile that they are in, if that is not the open one."""
    if not skills:
        raise Refused("There is no skill to copy.")
    start(pane, partial(_copy_skills, pane, skills, source))


def copy_entries(pane: Pane, entries: Sequence[Entry], source: str | None = None) -> None:
    if not entries:
        raise Refused("There is no entry to copy.")
    start(pane, partial(_copy_entries, pane, entries, source))


def start(pane: Pane, work: Callable[[], Awaitable[object]]) -> None:
    """Run a series of dialogs, unless another is under way."""

    async def run() -> None:
        try:
            await work()
        except (TrimtabError, OSError) as error:
            pane.notify(shown(str(error)), severity="warning", markup=False, timeout=10)

    if not any(worker.group == _GROUP and not worker.is_finished for worker in pane.workers):
        pane.run_worker(run(), group=_GROUP)


async def current_profiles(pane: Pane) -> list[Profile]:
    workspace = pane.feed.workspace
    return await pane.feed.off_thread(lambda: read_profiles(workspace, workspace.snapshot()))


async def approve_request(pane: Pane, request: Request) -> bool:
    """Returns whether any profile took the change."""
    shares = await pane.feed.off_thread(lambda: prepare(replace(request, make_room=True)))
    together = preview_of_all(request, shares)
    if not together.parts and not together.objections:
        raise Refused("\n".join(["Nothing to change.", *together.notes]))
    if not await pane.app.push_screen_wait(dialog := Approval(pane.feed, together)):
        why = await ask_why(pane.app) if dialog.overriding else ""
        return bool(why) and await approve_request(pane, replace(request, override=why))
    results = await pane.feed.off_thread(lambda: list(approve_each(shares, dialog.now)))
    pane.feed.reload()
    _report(pane, results)
    return any(result.outcome for result in results)


async def _copy_skills(pane: Pane, skills: Sequence[Skill], source_name: str | None) -> None:
    profiles = await current_profiles(pane)
    source = find_profiles(profiles, [source_name])[0] if source_name else profiles[0]
    if source.snapshot is None:
        raise Refused(source.problem)
    copies = [SkillCopy(source.name, skill, source.snapshot) for skill in skills]
    request = await pane.feed.off_thread(lambda: skill_copying(copies, []))
    rows = await pane.feed.off_thread(lambda: [row for s in skills for row in compare_skills(profiles, s.name)])
    what = count(len(skills), "skill") if skills[1:] else skills[0].name
    if targets := await _ask_where(pane, what, source, profiles, rows):
        await approve_request(pane, replace(request, targets=targets))


async def _copy_entries(pane: Pane, entries: Sequence[Entry], source_name: str | None) -> None:
    profiles = await current_profiles(pane)
    source = find_profiles(profiles, [source_name])[0] if source_name else profiles[0]
    adding = await pane.feed.off_thread(lambda: entry_copying(source, entries, profiles, [], replacing=False))
    compared = await pane.feed.off_thread(lambda: compare_entries(profiles))
    rows = [found[0] for entry in entries if (found := locate(compared, source.name, entry))]
    what = count(len(entries), "entry", "entries") if entries[1:] else f"“{excerpt(entries[0].text, 30)}”"
    if not (targets := await _ask_where(pane, what, source, profiles, rows)):
        return
    similar = [p.name for p in targets if any(p.name in row.profiles and not _same(row, source, p) for row in rows)]
    choice = [0]
    if similar:
        title = f"There is a similar entry in {', '.join(similar)}"
        options = ("Keep it, and add the copy beside it", "Replace it with the copy")
        if not await pane.app.push_screen_wait(ChooseOne(title, options, choice.append)):
            return
    request = entry_copying(source, entries, profiles, [], replacing=True) if choice[-1] else adding
    await approve_request(pane, replace(request, targets=targets))


async def _ask_where(
    pane: Pane, what: str, source: Profile, profiles: list[Profile], rows: Sequence[Compared]
) -> list[Profile]:
    """Offers the profiles that do not have the same already. A lone one needs no question."""
    others = others_than(source, profiles)
    if not (wanting := [p for p in others if not all(_same(row, source, p) for row in rows)]):
        raise Refused(f"Every other profile has the same {what} already.")
    if len(others) == 1:
        return wanting
    chosen: list[str] = []
    options = [(f"{p.name}: {_outlook(rows, source, p)}", p.name, False) for p in wanting]
    await pane.app.push_screen_wait(ChooseProfiles(f"Copy {what} to which profiles?", options, chosen.extend))
    return find_profiles(profiles, chosen)


def _same(row: Compared, source: Profile, target: Profile) -> bool:
    """With two versions in the source, it is not known here which one is meant."""
    versions = [holders for holders in holders_of(row) if source.name in holders]
    return bool(versions) and all(target.name in holders for holders in versions)


def _outlook(rows: Sequence[Compared], source: Profile, target: Profile) -> str:
    if target.problem:
        return "cannot be opened"
    if rows[1:]:
        lacking = sum(target.name not in row.profiles for row in rows)
        differing = sum(not _same(row, source, target) for row in rows) - lacking
        return f"lacks {lacking:,}, has {differing:,} in another version"
    row = rows[0]
    if target.name in row.unreadable:
        return "its copy cannot be read"
    if not isinstance(row, ComparedSkill):
        return "has a similar entry" if target.name in row.profiles else "does not have it"
    theirs = [copy.skill for version in row.versions for copy in version.copies if copy.profile == target.name]
    if not theirs:
        return "has archived it" if target.name in row.archived_in else "does not have it"
    return f"has another version, which {'is read-only' if theirs[0].barred(*EDITING) else 'this replaces'}"


def _report(pane: Pane, results: Sequence[Result]) -> None:
    waiting = [result.share.profile for result in results if isinstance(result.outcome, Deferred)]
    done = [result.share.profile for result in results if isinstance(result.outcome, Change)]
    lines = [f"Done in {', '.join(profile.name for profile in done)}.", _how_to_undo(done)] if done else []
    lines += [f"In {profile.name} it waits in the Inbox until a conversation ends." for profile in waiting]
    faults = [f"Not done in {result.share.profile.name}: {result.error}" for result in results if result.error]
    faults += [f"Left out in {r.share.profile.name}: {why}" for r in results if r.outcome for why in r.share.skipped]
    if faults:
        text = Group(*map(safe, lines), Text(), *(safe(fault, "bad") for fault in faults))
        pane.app.push_screen(Notice(pane.feed, "Only partly done" if lines else "Not done", text))
    else:
        pane.app.clear_notifications()
        pane.notify(shown("\n".join(lines)), markup=False, timeout=10)


def _how_to_undo(done: Sequence[Profile]) -> str:
    if done[1:]:
        return "Each profile has its own undo: press H and open it, then press u."
    first = "" if done[0].is_current else f"press H and open {done[0].name}, then "
    return f"To undo it, {first}press u."
