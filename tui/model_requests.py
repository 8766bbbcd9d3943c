"""Ask the model from the dashboard: show progress, report how it went, and offer another way if it failed."""

from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from msgspec import Struct
from textual.app import App
from textual.widget import Widget

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.copy_paste import Unanswered
from trimtab.core.llm.model import Model
from trimtab.core.model_setup.choice import open_by_hand, open_model
from trimtab.core.safety.display import shown
from trimtab.tui.dialogs.models import ModelTrouble
from trimtab.tui.dialogs.paste import CopyAndPaste
from trimtab.tui.dialogs.progress import ProgressDialog
from trimtab.tui.feed import Feed
from trimtab.tui.model_picker import ModelPicker

T = TypeVar("T")


def consult(
    pane: Widget,
    feed: Feed,
    snapshot: Snapshot,
    sent: str,
    work: Callable[[Model], T],
    take: Callable[[T], str],
    purpose: Purpose = Purpose.CURATING,
) -> None:
    """`work` runs off the interface thread. `take` is given its result, and says what came of it.

    `work` runs again for a pasted answer and for another model, so it must change nothing before its first request.
    """
    picker = ModelPicker(pane.app, feed, sent, purpose)
    job = _Job(pane.app, feed, snapshot, sent, work, take)

    async def run() -> None:
        endpoint = await picker.usual()
        while endpoint and await job.wants_another_after(endpoint):
            endpoint = await picker.another()

    _start(pane, run)


def choose_again(screen: Widget, feed: Feed) -> None:
    picker = ModelPicker(screen.app, feed, "what you ask about", Purpose.CURATING, "Use")

    async def run() -> None:
        if endpoint := await picker.another():
            until = "from now on" if picker.lasting else "until you quit"
            screen.notify(shown(f"Pressing i uses {endpoint.name} {until}."), markup=False)

    _start(screen, run)


def _start(owner: Widget, run: Callable[[], Awaitable[None]]) -> None:
    async def guarded() -> None:
        try:
            await run()
        except TrimtabError as error:
            owner.notify(shown(str(error)), severity="warning", markup=False)

    owner.run_worker(guarded(), group="model", exclusive=True)


class _Job(Struct, Generic[T]):
    app: App[object]
    feed: Feed
    snapshot: Snapshot
    sent: str
    work: Callable[[Model], T]
    take: Callable[[T], str]

    async def wants_another_after(self, endpoint: Endpoint) -> bool:
        """Do the job with this model. Returns whether the operator then asks for a different one."""
        try:
            model, result, cancelled = await self._run(endpoint, None)
        except Unanswered as unanswered:
            dialog = CopyAndPaste(self.feed, unanswered, self.sent)
            accepted = await self.app.push_screen_wait(dialog)
            if dialog.answer is None:
                return bool(accepted)
            model, result, cancelled = await self._run(endpoint, dialog.answer)
        lines = [f"Cancelled. {self.take(result)}" if cancelled else self.take(result)]
        outcome = "\n".join([*lines, f"{model.spent}."] if model.live else lines)
        self.feed.reload()
        if model.failures and not cancelled:
            return bool(await self.app.push_screen_wait(ModelTrouble(model.failures, outcome)))
        self.app.notify(shown(outcome), markup=False, timeout=5)
        return False

    async def _run(self, endpoint: Endpoint, answer: str | None) -> tuple[Model, T, bool]:
        workspace, by_hand = self.feed.workspace, endpoint.route is Route.BY_HAND

        def ask() -> tuple[Model, T]:
            with (
                open_by_hand(workspace, self.snapshot, answer)
                if by_hand
                else open_model(workspace, self.snapshot, endpoint, progress.tell, progress.cancel)
            ) as model:
                return model, self.work(model)

        await self.app.push_screen(
            progress := ProgressDialog("Working" if by_hand else f"Asking {endpoint.destination}")
        )
        try:
            model, result = await self.feed.off_thread(ask)
            return model, result, progress.cancel.is_set()
        finally:
            if progress.is_current:
                await progress.dismiss(True)
