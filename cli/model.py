"""Use the model from a command: say where the text goes, show progress, and report what it cost."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import msgspec
import typer

from trimtab.cli import json_output
from trimtab.cli.output import emit, tell
from trimtab.cli.session import Session
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.errors import BadAnswer, ModelFailure, Unreadable
from trimtab.core.llm.copy_paste import Unanswered, answer_text, save_request
from trimtab.core.llm.model import Model, Spending
from trimtab.core.model_setup.choice import choose_model, open_by_hand, open_model
from trimtab.core.model_setup.consent import agree, agree_unasked, disclosure, is_new
from trimtab.core.text.files import MAX_TEXT_BYTES

_STANDARD_STREAM = "-"


class ModelUse:
    """`report` is for the command's JSON, and stays None if the model was not wanted.

    With --ask, the command ends inside `model`.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._workspace, self._snapshot = session, session.workspace, session.snapshot
        ask, answer, flag = session.ask, session.answer, session.use_model
        self.by_hand = ask is not None or answer is not None
        if ask is not None and answer is not None:
            raise typer.BadParameter("use --ask first, and --answer in a second run", param_hint="--ask")
        if self.by_hand and flag is False:
            raise typer.BadParameter("it cannot go with --ask or --answer", param_hint="--no-model")
        self.wanted = self.by_hand or (self._snapshot.settings.model.enabled if flag is None else flag)
        self.report: json_output.Document | None = None

    @contextmanager
    def model(self, sent: str, purpose: Purpose = Purpose.CURATING) -> Iterator[Model | None]:
        """None if it is not wanted or cannot be had. The command then goes on without it."""
        if (model := self._open(sent, purpose) if self.wanted else None) is None:
            yield None
            return
        request = None
        try:
            with model:
                yield model
        except Unanswered as unanswered:
            request = unanswered.request
        finally:
            for failure in model.failures:
                tell(f"Model: {failure}")
            if model.live:
                tell(f"{model.endpoint.name}: {model.spent}.")
        if self._session.ask is not None:
            self._hand_over(request, self._session.ask, sent)
        endpoint = model.endpoint
        about = {"name": endpoint.name, "destination": endpoint.destination, "route": endpoint.route}
        self.report = about | {"errors": model.failures} | msgspec.structs.asdict(model.spent)

    def require_answer(self) -> None:
        """For a command that would have little to show without the --answer that it was given."""
        if self._session.answer is not None and self.report and self.report["errors"]:
            raise BadAnswer("The answer cannot be used, so nothing was done.")

    def _open(self, sent: str, purpose: Purpose) -> Model | None:
        workspace = self._workspace
        if self.by_hand:
            return open_by_hand(
                workspace, self._snapshot, None if self._session.answer is None else _read(self._session.answer)
            )
        try:
            endpoint = choose_model(workspace, purpose)
            tell(disclosure(endpoint, sent))
            if not (is_new(workspace, endpoint) and self._session.can_ask):
                agree_unasked(workspace, endpoint)
            elif typer.confirm("Send it?"):
                agree(workspace, endpoint)
            else:
                raise ModelFailure("Nothing was sent.")
        except ModelFailure as error:
            tell(f"Model: {error}")
            about = {"name": None, "destination": None, "route": None, "errors": [str(error)]}
            self.report = about | msgspec.structs.asdict(Spending())
            return None
        return open_model(workspace, self._snapshot, endpoint, _progress)

    def _hand_over(self, request: str | None, file: str, sent: str) -> NoReturn:
        saved = request is not None and file != _STANDARD_STREAM
        if request is None:
            tell("There is nothing to ask a model about, so no request was written.")
        else:
            if saved:
                save_request(
                    request, Path(os.path.expanduser(file)), self._workspace.host.home, self._workspace.read_only
                )
            elif not self._session.as_json:
                print(request, end="", flush=True)
            tell(f"The request{f' in {file}' if saved else ''} holds {sent}, with secrets masked. Nothing was sent.")
            tell("Paste it into a chat, save the reply, and run this again with --answer FILE in place of --ask.")
        if self._session.as_json:
            emit({"path": file if saved else None, "request": request}, reveal=True)  # it is masked already
        raise typer.Exit


def _read(file: str) -> str:
    """It may be a pipe, such as a shell's `<(pbpaste)`."""
    if file == _STANDARD_STREAM:
        if sys.stdin.isatty():
            tell("Paste the answer, then press Enter and Ctrl-D.")
        return answer_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "The standard input")
    try:
        with open(os.path.expanduser(file), "rb") as stream:
            return answer_text(stream.read(MAX_TEXT_BYTES + 1), file)
    except OSError as error:
        raise Unreadable(file, error.strerror or str(error)) from error


def _progress(doing: str) -> None:
    tell(f"{doing}… (Ctrl-C cancels)" if sys.stderr.isatty() else f"{doing}…")
