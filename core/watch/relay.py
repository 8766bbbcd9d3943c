"""Keep Discord up to date: a message for each run, edited as it goes, and the notes in the outbox."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from msgspec.structs import replace

from trimtab.core.domain.errors import Busy
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.mask import SecretMask
from trimtab.core.text.files import digest
from trimtab.core.watch.activity import Activity
from trimtab.core.watch.discord import LONGEST, Channel, Delayed, Shut, literal
from trimtab.core.watch.outbox import Outbox, channel_for, outbox_of
from trimtab.core.watch.runs import MARKS, Run
from trimtab.core.workspace import Workspace

_PER_TURN = 5  # requests
_FOLLOWED = 30  # runs


class Relay:
    def __init__(self, workspace: Workspace, report: Callable[[str], None]) -> None:
        self._workspace, self._report, self._outbox = workspace, report, outbox_of(workspace)
        self._shut: Channel | None = None
        self._told = ""
        self._mask, self._heard = SecretMask({}), set[int]()
        self._worded: tuple[object, dict[str, str]] = (None, {})

    def push(self, snapshot: Snapshot, activity: Activity | None = None) -> None:
        """Sends a few requests at most, and never waits. With no `activity`, only the notes."""
        if (channel := self._channel()) is None:
            return
        following = bool(activity and self._workspace.settings().discord.runs)
        if activity and following != bool(self._outbox.read().since):  # what ran while it was off is never posted
            self._outbox.update(lambda box: replace(box, since=self._workspace.clock() if following else None))
        texts = self._texts(snapshot, channel, activity) if activity and following else {}
        if not self._has_work(self._outbox.read(), texts):
            return
        try:
            with suppress(Busy), self._workspace.alone("discord", "Another process is posting."):
                for _ in range(_PER_TURN):
                    if self._has_work(box := self._outbox.read(), texts):
                        self._send_one(channel, box, texts)
            self._told = ""
        except Shut as error:
            self._shut = channel
            self._report(f"{error} Nothing more is posted until that changes, or Trimtab restarts.")
        except Delayed as error:
            until = self._workspace.clock() + timedelta(seconds=error.seconds)
            self._outbox.update(lambda box: replace(box, not_before=until))
            self._tell(f"{error} What is waiting will be posted later.")

    def _channel(self) -> Channel | None:
        try:
            channel = channel_for(self._workspace)
        except Shut as error:
            self._tell(str(error))
            return None
        return None if channel == self._shut else channel

    def _tell(self, trouble: str) -> None:
        if trouble != self._told:
            self._report(trouble)
        self._told = trouble

    def _has_work(self, box: Outbox, texts: dict[str, str]) -> bool:
        held = box.not_before and box.not_before > self._workspace.clock()
        return not held and bool(box.notes or _stale(box, texts))

    def _send_one(self, channel: Channel, box: Outbox, texts: dict[str, str]) -> None:
        key = None if box.notes else _stale(box, texts)[0]
        message = box.runs.get(key, ("", ""))[0] if key else ""
        posted = channel.send(texts[key] if key else box.notes[0], message, _hash(key) if key else "")
        if posted.rejected:
            self._report(f"Discord rejected a message ({posted.rejected}).")

        def recorded(latest: Outbox) -> Outbox:
            latest = replace(latest, not_before=self._workspace.clock() + timedelta(seconds=posted.wait))
            if key is None:
                return replace(latest, notes=latest.notes[1:])
            runs = latest.runs | {key: (posted.id, _hash(texts[key]))}
            return replace(latest, runs=dict(list(runs.items())[-4 * _FOLLOWED :]))

        self._outbox.update(recorded)

    def _texts(self, snapshot: Snapshot, channel: Channel, activity: Activity) -> dict[str, str]:
        if self._worded[0] != activity.runs:
            since, mask = self._outbox.read().since, self._mask
            mask.add_known(self._workspace.host.environment(), channel.url, channel.token)
            mask.learn(entry.text for entry in snapshot.entries())
            mask.learn_from_messages(message for message in activity.messages if message.id not in self._heard)
            self._heard = {message.id for message in activity.messages}
            new = [run for run in activity.runs if since and run.until >= since][-_FOLLOWED:]
            self._worded = activity.runs, {run.key: run_text(run, mask) for run in new}
        return self._worded[1]


def run_text(run: Run, mask: SecretMask) -> str:
    """Its tools and its closing line. What the user said is not sent."""
    lines = []
    for step in run.steps[-40:]:
        tool, about = (literal(excerpt(mask.hide(text), 80)) for text in (step.use.tool, step.use.text))
        lines.append(f"{MARKS[step.result]} {f'**{tool}**' if step.use.writes else tool} {about}{step.remark}".strip())
    while True:
        earlier = len(run.steps) - len(lines)
        text = "\n".join([*([f"… {earlier:,} earlier"] if earlier else []), *lines, run.closing])
        if len(text.encode("utf-16-le")) // 2 <= LONGEST:
            return text
        del lines[0]


def _stale(box: Outbox, texts: dict[str, str]) -> list[str]:
    """A message whose id did not come back cannot be edited, and is not posted again."""
    runs = box.runs
    return [key for key, text in texts.items() if key not in runs or (runs[key][0] and runs[key][1] != _hash(text))]


def _hash(text: str) -> str:
    return digest(text.encode())[:24]
