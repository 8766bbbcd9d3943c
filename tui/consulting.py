"""Ask the model from the dashboard: say where the text goes, show progress, and report how it went."""

from collections.abc import Callable
from typing import TypeVar

from rich.console import Group
from textual.widget import Widget

from trimtab.core.actions.modelling import agree, choose_model, disclosure, is_new, open_model
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model
from trimtab.core.safety.display import shown
from trimtab.render.text import safe
from trimtab.tui.dialogs.choices import Confirm
from trimtab.tui.dialogs.notice import Notice
from trimtab.tui.dialogs.progress import Progress
from trimtab.tui.feed import Feed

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
    """`work` runs off the interface thread. `take` is given its result, and says what came of it."""
    workspace, app = feed.workspace, pane.app
    endpoint = choose_model(workspace, purpose)

    def ask(progress: Progress) -> tuple[Model, T]:
        agree(workspace, endpoint)
        with open_model(workspace, snapshot, endpoint, progress.tell, progress.cancel) as model:
            return model, work(model)

    async def run() -> None:
        question = Confirm("Ask the model?", disclosure(endpoint, sent), "Send", lambda: None)
        if is_new(workspace, endpoint) and not await app.push_screen_wait(question):
            return
        await app.push_screen(progress := Progress(f"Asking {endpoint.destination}"))
        try:
            model, result = await feed.off_thread(lambda: ask(progress))
        except TrimtabError as error:
            await progress.dismiss(False)
            app.notify(shown(str(error)), severity="warning", markup=False)
            return
        cancelled = progress.cancel.is_set()
        await progress.dismiss(True)
        outcome = f"{'Cancelled. ' * cancelled}{take(result)}\n{model.spent}."
        feed.reload()
        if model.failures and not cancelled:
            failures = (safe(f"{failure}\n", "bad") for failure in model.failures)
            app.push_screen(Notice(feed, "Trouble with the model", Group(*failures, safe(outcome))).add_class("-short"))
        else:
            app.notify(shown(outcome), markup=False, timeout=5)

    pane.run_worker(run(), group="model", exclusive=True)
