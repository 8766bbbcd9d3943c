"""All-or-nothing changes. The caller holds the locks."""

from collections.abc import Sequence

from trimtab.core.domain.change import Change, Outcome
from trimtab.core.domain.errors import Outdated, TrimtabError
from trimtab.core.domain.steps import MoveFolder, PutFile, Step
from trimtab.core.journal.draft import Plan
from trimtab.core.journal.log import Log
from trimtab.core.journal.state import StateFolder
from trimtab.core.journal.steps import StepStatus, clear_staging, perform, step_status, sync_folders_of


def commit(state: StateFolder, change: Change, plan: Plan) -> Change:
    """Make the before-images and the intent durable, then write. A failure takes back what was written."""
    log = Log(state)
    state.sync_blobs([state.save_blob(data, durably=False) for data in plan.blobs.values()])
    log.begin(change)
    for index, step in enumerate(change.steps):
        try:
            perform(state.disk, step, plan.blobs.__getitem__)
        except (OSError, TrimtabError) as error:
            took_effect = isinstance(error, OSError) and step_status(state.disk, step) is StepStatus.DONE
            done = change.steps[: index + 1 if took_effect else index]
            cause = f"Cannot write {step.path}: {error.strerror}." if isinstance(error, OSError) else str(error)
            try:
                clear_staging(state.disk, step)
                outcome = log.end(change, _roll_back(state, done)).outcome
            except OSError:
                raise TrimtabError(
                    f"{cause} Once the disk can be written, the next command finishes this change or rolls it back."
                ) from error
            if outcome is Outcome.NEEDS_ATTENTION:
                raise TrimtabError(f"{cause} Part of it remains: see `trimtab show {change.id}`.") from error
            failure = Outdated if isinstance(error, Outdated) else TrimtabError
            raise failure(f"{cause} Nothing was changed.") from error
    return log.end(change, Outcome.APPLIED)


def recover(state: StateFolder) -> list[Change]:
    """Settle the changes that a crash interrupted, and return them."""
    log = Log(state)
    settled = []
    for change in log.read().unfinished:
        for step in change.steps:
            clear_staging(state.disk, step)
        sync_folders_of(state.disk, change.steps)
        reached = steps_reached(state, change)
        if len(reached) == len(change.steps) and _all_done(state, reached):
            settled.append(log.end(change, Outcome.APPLIED))
        else:
            settled.append(log.end(change, _roll_back(state, reached)))
    return settled


def steps_reached(state: StateFolder, change: Change) -> list[Step]:
    """Steps run in order and roll back in reverse, so the first pending one marks how far a change got.

    If a later step is done, somebody has put the earlier file back, and the change got as far as the later step.
    """
    statuses = [step_status(state.disk, step) for step in change.steps]
    reached = statuses.index(StepStatus.PENDING) if StepStatus.PENDING in statuses else len(statuses)
    steps = enumerate(zip(change.steps, statuses, strict=True), 1)
    written = (n for n, (step, now) in steps if now is StepStatus.DONE and isinstance(step, PutFile | MoveFolder))
    return list(change.steps[: max(reached, *written, 0)])


def _all_done(state: StateFolder, steps: Sequence[Step]) -> bool:
    return all(step_status(state.disk, step) is StepStatus.DONE for step in steps)


def _roll_back(state: StateFolder, steps: Sequence[Step]) -> Outcome:
    """Invert the steps, unless the agent has since written to their files. Our version then stays in the blobs.

    An OSError leaves the change unfinished, so that it is tried again.
    """
    if not _all_done(state, steps):
        return Outcome.NEEDS_ATTENTION
    try:
        for step in reversed(steps):
            perform(state.disk, step.inverse(), state.blob)
    except TrimtabError:
        return Outcome.NEEDS_ATTENTION
    return Outcome.ROLLED_BACK
