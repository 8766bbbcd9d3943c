"""Find out which model the dashboard is to use, asking the operator where that is needed."""

import asyncio
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

from textual.app import App

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure, Refused
from trimtab.core.llm.processes import POLL_SECONDS
from trimtab.core.model_setup.choice import ModelChoice, endpoint_of, remember, standing_choice
from trimtab.core.model_setup.consent import agree, disclosure, is_new
from trimtab.core.model_setup.options import ModelOption, model_options
from trimtab.tui.dialogs.choices import Confirm, QuestionDialog
from trimtab.tui.dialogs.models import ChooseModel, ModelTrouble
from trimtab.tui.dialogs.progress import ProgressDialog
from trimtab.tui.feed import Feed

T = TypeVar("T")
# Choices that cannot be saved, because the home is read-only or its config names a model.
_UNSAVED: WeakKeyDictionary[Feed, ModelChoice] = WeakKeyDictionary()


class ModelPicker:
    """Its methods give an endpoint that the operator has agreed to, or None if they backed out."""

    def __init__(self, app: App[object], feed: Feed, sent: str, purpose: Purpose, verb: str = "Send") -> None:
        self._app, self._feed, self._workspace = app, feed, feed.workspace
        self._sent, self._purpose, self._verb = sent, purpose, verb

    @property
    def lasting(self) -> bool:
        """Whether the choice outlives this dashboard."""
        return self._feed not in _UNSAVED

    async def usual(self) -> Endpoint | None:
        choice = self._current()
        if choice is None or (choice.route is Route.BY_HAND and self._purpose is Purpose.REVIEWING):
            return await self.another()
        try:
            endpoint = await self._look(lambda: endpoint_of(self._workspace, choice, self._purpose))
        except ModelFailure as error:
            return await self.another() if await self._app.push_screen_wait(ModelTrouble([str(error)])) else None
        if endpoint is None or (is_new(self._workspace, endpoint) and not await self._confirm(endpoint)):
            return None
        await self._feed.off_thread(lambda: agree(self._workspace, endpoint))
        return endpoint

    async def another(self) -> Endpoint | None:
        options = await self._look(lambda: model_options(self._workspace, self._purpose, self._sent))
        while options:
            dialog = ChooseModel(options, self._current(), self._verb)
            if not await self._app.push_screen_wait(dialog):
                break
            option = dialog.option
            if chosen := (option.choice, option.endpoint) if option.endpoint else await self._complete(option):
                return await self._keep(*chosen)
        return None

    def _current(self) -> ModelChoice | None:
        return _UNSAVED.get(self._feed) or standing_choice(self._workspace)

    async def _keep(self, choice: ModelChoice, endpoint: Endpoint) -> Endpoint:
        await self._feed.off_thread(lambda: agree(self._workspace, endpoint))
        _UNSAVED[self._feed] = choice
        if await self._feed.off_thread(lambda: remember(self._workspace, choice)):
            del _UNSAVED[self._feed]
        return endpoint

    async def _complete(self, option: ModelOption) -> tuple[ModelChoice, Endpoint] | None:
        typed: list[tuple[ModelChoice, Endpoint]] = []

        def take(text: str) -> None:
            if text.strip() in ("", option.choice.text):
                raise Refused("Type it first.")
            choice = ModelChoice(option.choice.route, text.strip())
            typed.append((choice, endpoint_of(self._workspace, choice, self._purpose)))

        question = QuestionDialog(option.title.removesuffix("…"), option.question, option.choice.text, take)
        return typed[0] if await self._app.push_screen_wait(question) and await self._confirm(typed[0][1]) else None

    async def _confirm(self, endpoint: Endpoint) -> bool:
        question = Confirm("Ask the model?", disclosure(endpoint, self._sent), self._verb, lambda: None)
        return bool(await self._app.push_screen_wait(question))

    async def _look(self, find: Callable[[], T]) -> T | None:
        """Starting the host's client takes a moment, and Esc does not wait for it."""
        await self._app.push_screen(progress := ProgressDialog("Which model?"))
        progress.tell("Looking on this machine")
        search = asyncio.create_task(self._feed.off_thread(find))
        try:
            while not search.done() and not progress.cancel.is_set():
                await asyncio.wait([search], timeout=POLL_SECONDS)
            return None if progress.cancel.is_set() else search.result()
        finally:
            search.cancel()
            if progress.is_current:
                await progress.dismiss(True)
