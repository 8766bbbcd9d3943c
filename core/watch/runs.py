"""The agent's runs, each from a request to its answer. A pure function of the transcripts and the hook's signals."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from trimtab.core.domain.conversations import Message, Moment, Result, Role, Signal, ToolUse
from trimtab.core.text.words import count

MARKS = {
    Result.RUNNING: "…",
    Result.OK: "✓",
    Result.STAGED: "✓",
    Result.FAILED: "✗",
    Result.BLOCKED: "✗",
    Result.STOPPED: "–",
}
_WORDS = {Result.RUNNING: "Running", Result.OK: "Done"}


class Step(Struct):
    use: ToolUse
    at: datetime
    result: Result = Result.RUNNING
    seconds: float | None = None

    @property
    def remark(self) -> str:
        """What its mark alone does not say."""
        return "" if self.result in (Result.OK, Result.RUNNING) else f" ({self.result})"


class Run(Struct):
    """`request` is empty if nobody typed one. `until` is its end, or else its latest sign of life."""

    key: str
    conversation: str
    started: datetime
    until: datetime
    request: str = ""
    steps: list[Step] = []
    result: Result = Result.RUNNING
    hooked: bool = False
    background: bool = False  # only the hook has seen it

    @property
    def closing(self) -> str:
        """Such as `Done (5 tools, 4.2s)`."""
        took = "" if self.result is Result.RUNNING else f", {duration((self.until - self.started).total_seconds())}"
        return f"{_WORDS.get(self.result, 'Stopped')} ({count(len(self.steps), 'tool')}{took})"


def duration(seconds: float) -> str:
    return f"{max(seconds, 0):.1f}s" if seconds < 59.95 else "{:.0f}m {:.0f}s".format(*divmod(round(seconds), 60))


def runs_in(messages: Sequence[Message], signals: Sequence[Signal], now: datetime, silence: timedelta) -> list[Run]:
    """Oldest first. One that has been silent for so long counts as stopped."""
    runs = _transcribed(messages)
    turns: dict[tuple[str, str], list[Signal]] = {}
    for signal in signals:
        if signal.moment is not Moment.CLOSED:
            turns.setdefault((signal.conversation, signal.turn), []).append(signal)
    by_conversation: dict[str, list[Run]] = {}
    for run in runs:
        by_conversation.setdefault(run.conversation, []).append(run)
    horizon = runs[0].started if runs and messages[0].role is not Role.USER else None
    for (conversation, turn), heard in turns.items():
        began, ids = heard[0].at, {signal.use.id for signal in heard if signal.use}
        earlier = [run for run in by_conversation.get(conversation, ()) if run.started <= began][-1:]
        if known := next((run for run in earlier if _holds(run, ids)), None):
            _add(known, heard)
        elif ids and began >= (horizon or (messages[0].at if messages else began)):
            runs.append(alone := Run(f"{conversation}/{turn}", conversation, began, began, background=True))
            _add(alone, heard)
    for run in runs:
        if run.result is Result.RUNNING and now - run.until > silence:
            run.result = Result.STOPPED
        for step in run.steps if run.result is not Result.RUNNING else ():
            step.result = Result.STOPPED if step.result is Result.RUNNING else step.result
    return sorted(runs, key=lambda run: run.started)


def _transcribed(messages: Sequence[Message]) -> list[Run]:
    runs: list[Run] = []
    current: dict[str, Run] = {}
    for message in messages:
        run, name = current.get(message.conversation), message.conversation
        if message.role is Role.USER:
            if run and run.result is Result.RUNNING:
                run.result = Result.STOPPED
            current[name] = Run(f"{name}/{message.at.timestamp()}", name, message.at, message.at, message.text)
            runs.append(current[name])
        elif run:
            run.until = max(run.until, message.at)
            run.steps += [Step(use, message.at) for use in message.uses]
            run.result = Result.OK if message.role is Role.AGENT and not message.uses else Result.RUNNING
            if message.role is Role.TOOL and (step := _step(run, message.answers)):
                step.result, step.seconds = message.result, (message.at - step.at).total_seconds()
    return runs


def _holds(run: Run, ids: set[str]) -> bool:
    """A background run has its conversation's id, but none of its calls."""
    return not run.hooked and (not ids or not ids.isdisjoint(step.use.id for step in run.steps))


def _add(run: Run, heard: Sequence[Signal]) -> None:
    run.hooked = True
    for signal in heard:
        if signal.use:
            if (step := _step(run, signal.use.id)) is None:
                run.steps.append(step := Step(signal.use, signal.at))
            if signal.moment is Moment.RETURNED:
                step.result, step.seconds = signal.result, signal.seconds
        if run.result is Result.RUNNING:
            run.until = max(run.until, signal.at)
        if (signal.moment is Moment.TURN_ENDED and Result.RUNNING is run.result) or signal.result is Result.STOPPED:
            run.result = Result.STOPPED if signal.result is Result.STOPPED else Result.OK


def _step(run: Run, identity: str) -> Step | None:
    return next((step for step in reversed(run.steps) if step.use.id == identity), None)
