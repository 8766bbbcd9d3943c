"""Use the model from a command: say where the text goes, show progress, and report what it cost."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import typer

from trimtab.cli import documents
from trimtab.cli.approval import can_ask
from trimtab.cli.output import tell
from trimtab.core.actions.modelling import agree, choose_model, disclosure, is_new, open_model
from trimtab.core.actions.workspace import Workspace
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.llm.model import Model, Spending


class Asking:
    """`report` is for the command's JSON, and stays None if the model was not wanted."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, flag: bool | None, as_json: bool) -> None:
        self._workspace, self._snapshot, self._as_json = workspace, snapshot, as_json
        self.wanted = snapshot.settings.model.enabled if flag is None else flag
        self.report: documents.Document | None = None

    @contextmanager
    def model(self, sent: str, purpose: Purpose = Purpose.CURATING) -> Iterator[Model | None]:
        """None if it is not wanted or cannot be had. The command then goes on without it."""
        if (model := self._open(sent, purpose) if self.wanted else None) is None:
            yield None
            return
        try:
            with model:
                yield model
        finally:
            for failure in model.failures:
                tell(f"Model: {failure}")
            tell(f"{model.endpoint.name}: {model.spent}.")
        about = {"name": model.endpoint.name, "destination": model.endpoint.destination, "errors": model.failures}
        self.report = about | msgspec.structs.asdict(model.spent)

    def _open(self, sent: str, purpose: Purpose) -> Model | None:
        try:
            endpoint = choose_model(self._workspace, purpose)
            tell(disclosure(endpoint, sent))
            if is_new(self._workspace, endpoint) and can_ask(self._as_json) and not typer.confirm("Send it?"):
                raise ModelFailure("Nothing was sent.")
        except ModelFailure as error:
            tell(f"Model: {error}")
            self.report = {"name": None, "destination": None, "errors": [str(error)]} | msgspec.structs.asdict(
                Spending()
            )
            return None
        agree(self._workspace, endpoint)
        return open_model(self._workspace, self._snapshot, endpoint, _progress)


def _progress(doing: str) -> None:
    tell(f"{doing}…" + " (Ctrl-C cancels)" * sys.stderr.isatty())
