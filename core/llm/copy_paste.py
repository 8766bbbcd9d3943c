"""A model that the operator reaches by hand: they carry one request to a chat window, and bring back its answer.

The job is run twice. With no answer it stops at its request, and with one it goes on as with any other model.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from trimtab.core.domain.endpoint import Endpoint, Route
from trimtab.core.domain.errors import BadAnswer, Refused, Unreadable
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.llm.cache import AnswerCache
from trimtab.core.llm.model import ChatMessage, Model, question_messages
from trimtab.core.llm.prompts import prompt_for
from trimtab.core.llm.schemas import converted, object_in, schema_of
from trimtab.core.llm.wire import Reply
from trimtab.core.safety.mask import SecretMask
from trimtab.core.text.files import MAX_TEXT_BYTES, MEGABYTE, decode, digest, plain

T = TypeVar("T")
BY_HAND = Endpoint("hand/copy and paste", "your choice", route=Route.BY_HAND)
_LAST_LINE = "This is the end of Trimtab's request."
_CLOSING = """
# Your answer

Reply with that one JSON object, in a code block. Add the field "request_id": "{request_id}" to it.
"""
_DATE = r"\d{4}-\d\d-\d\d[\dT :.+Z-]*"


class Unanswered(Exception):
    """The job has got as far as its request. `check` raises BadAnswer for a text that does not answer it."""

    def __init__(self, request: str, check: Callable[[str], object]) -> None:
        super().__init__()
        self.request, self.check = request, check


class ModelByHand(Model):
    """Nothing is cached and no budget applies, since Trimtab sends nothing."""

    live = False

    def __init__(self, settings: ModelSettings, mask: SecretMask, cache: AnswerCache, answer: str | None) -> None:
        super().__init__(BY_HAND, settings, mask, cache)
        self._answer, self._asked = answer, False

    def ask(self, about: str, instructions: str, document: object, kind: type[T], rows: int | None = None) -> T | None:
        if self._asked:
            self._give_up(about)
            return None
        self._asked = True
        request = self._request(question_messages(instructions, document, schema_of(kind)), None, None)
        request_id = digest(json.dumps(list(_identifying_texts(self.mask.hide_all(document)))).encode())[:8]

        def read(answer: str) -> T:
            return _parse_answer(answer, kind, request_id)

        if self._answer is None:
            raise Unanswered(f"{prompt_for(request)}{_CLOSING.format(request_id=request_id)}{_LAST_LINE}\n", read)
        try:
            return read(self._answer)
        except BadAnswer as error:
            self.failures.append(f"{about}: {error}")
            return None

    def step(self, about: str, messages: Sequence[ChatMessage], tools: list[dict[str, Any]]) -> Reply | None:
        self._give_up(about)
        return None

    def _give_up(self, about: str) -> None:
        if not self.given_up:
            self.failures.append(f"{about}: This job needs several requests, and copy and paste handles only one.")
        self.given_up = True


def save_request(request: str, path: Path, home: Path, read_only: bool) -> None:
    """Write the request for its owner's eyes only, and never where the agent has, or could expect, a file."""
    target, real_home = Path(os.path.realpath(path)), Path(os.path.realpath(home))
    try:
        if target.is_relative_to(real_home):
            if read_only:
                raise Refused(f"{path} is in the home, which is open read-only. Name a file outside it.")
            if path.is_file() and _LAST_LINE.encode() not in path.read_bytes():
                raise Refused(f"{path} is one of the home's files. Name another.")
            if not path.is_file() and (target.parent != real_home or target.suffix.lower() == ".md"):
                raise Refused(f"The agent could take {path} for one of its own files. Name a file outside the home.")
        with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(request)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}.") from error


def answer_text(data: bytes, source: object) -> str:
    if len(data) > MAX_TEXT_BYTES:
        raise Unreadable(source, f"larger than the limit of {MAX_TEXT_BYTES // MEGABYTE} MB")
    return decode(data, source)


def _parse_answer(answer: str, kind: type[T], request_id: str) -> T:
    """The whole conversation may have been copied, with the request in it."""
    request, _, answer = plain(answer).rpartition(_LAST_LINE)
    if not answer.strip():
        raise BadAnswer("That is the request, not the model's answer to it." if request else "The answer is empty.")
    fields = object_in(answer, kind)
    if str(fields.pop("request_id", request_id)) != request_id:
        raise BadAnswer("That answers another request, or the files have changed since it was made. Ask again.")
    return converted(fields, kind)


def _identifying_texts(value: object) -> Iterator[str]:
    """Dates and numbers do not identify a request, so that its answer is still good tomorrow."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _identifying_texts(inner)
    elif isinstance(value, str) and not re.fullmatch(_DATE, value):
        yield value
