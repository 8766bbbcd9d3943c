"""A model, for the length of one command or job: its budget, its cache and its failures."""

import json
import re
from collections.abc import Callable, Sequence
from threading import Event
from typing import Any, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.endpoint import Endpoint, Route
from trimtab.core.domain.errors import BadAnswer, ModelFailure
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.llm.cache import AnswerCache
from trimtab.core.llm.failures import ServerLimits, failure_for, fault_in, pause_after
from trimtab.core.llm.program import ProgramClient
from trimtab.core.llm.schemas import bounded, parsed, schema_of
from trimtab.core.llm.wire import Fault, Reply, Request, tokens_in
from trimtab.core.llm.worker_process import WorkerProcess
from trimtab.core.safety.mask import SecretMask
from trimtab.core.text.files import encodable
from trimtab.core.text.words import count

T = TypeVar("T")
_MIN_ANSWER_TOKENS = 256
_TIMEOUT, _LOCAL_TIMEOUT = 300, 600  # seconds
_NOTHING_TO_DO = r"(?i)\b(?:done|nothing)\b"
_MAX_BAD_ANSWERS = 5  # in a row


class Spending(Struct):
    requests: int = 0
    cached: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0  # in US dollars, or None if the price is not known

    def add(self, request: Request, reply: Reply) -> None:
        """Tokens that were not reported are estimated. An address on this machine may still lead to a paid model."""
        self.requests += 1
        if reply.fault in (None, Fault.CUT_OFF) or reply.tokens_in:
            self.tokens_in += reply.tokens_in or request.size
            self.tokens_out += reply.tokens_out or tokens_in(reply.text)
            self.cost = self.cost + reply.cost if reply.cost and self.cost is not None else None

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else f"${self.cost:.4f}" if self.cost else "no cost"
        cached = f", {self.cached:,} from the cache" if self.cached else ""
        requests = count(self.requests, "request")
        return f"{requests}{cached}: {self.tokens_in:,} tokens in, {self.tokens_out:,} out, {cost}"


class ChatMessage(Struct, frozen=True):
    """One message to the model. `content` is text, or a document that is sent as JSON."""

    role: str
    content: Any
    fields: dict[str, Any] = {}


def question_messages(instructions: str, document: object, schema: dict[str, Any]) -> list[ChatMessage]:
    system = f"{instructions}\n\nAnswer with one JSON object that fits this schema:\n{json.dumps(schema)}"
    return [ChatMessage("system", system), ChatMessage("user", document)]


class Model:
    """Use it in a `with`. `failures` lists what went wrong, for the operator."""

    live = True  # whether it can be asked more than once

    def __init__(
        self,
        endpoint: Endpoint,
        settings: ModelSettings,
        mask: SecretMask,
        cache: AnswerCache,
        progress: Callable[[str], None] = lambda doing: None,
        cancel: Event | None = None,
    ) -> None:
        self.endpoint, self.mask = endpoint, mask
        self.spent = Spending()
        self.failures: list[str] = []
        self.given_up = False
        self._settings, self._cache, self._progress = settings, cache, progress
        self._cancel = cancel or Event()
        is_program = endpoint.route is Route.COMMAND
        self._client = ProgramClient(self._cancel) if is_program else WorkerProcess(self._cancel, progress)
        self._limits = ServerLimits()
        self._bad_answers = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()
        self._cache.prune()

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    def ask(self, about: str, instructions: str, document: object, kind: type[T], rows: int | None = None) -> T | None:
        """Return the answer as a record of this kind, or None if there is no usable one."""
        schema = bounded(schema_of(kind), rows) if self.endpoint.local else schema_of(kind)
        messages = question_messages(instructions, document, schema)
        return self._attempt(about, messages, lambda reply: parsed(reply.text, kind), schema, None)

    def step(self, about: str, messages: Sequence[ChatMessage], tools: list[dict[str, Any]]) -> Reply | None:
        """Take one step of a run with tools. Return None if it failed."""

        def read(reply: Reply) -> Reply:
            if not (reply.calls or messages[-1].role == "tool" or re.search(_NOTHING_TO_DO, reply.text[-300:])):
                raise BadAnswer("The model's answer is malformed: it used none of its tools. Does it support them?")
            return reply

        return self._attempt(about, messages, read, None, tools)

    def _attempt(
        self,
        about: str,
        messages: Sequence[ChatMessage],
        read: Callable[[Reply], T],
        schema: dict[str, Any] | None,
        tools: list[dict[str, Any]] | None,
    ) -> T | None:
        if self.given_up:
            return None
        request = self._request(messages, schema, tools)
        tokens_left = self._settings.token_budget - self.spent.tokens_in - self.spent.tokens_out - request.size
        request = replace(request, max_tokens=min(tokens_left, request.max_tokens))
        try:
            if self.cancelled:
                raise ModelFailure("Cancelled.")
            if reply := self._cache.get(request):
                self.spent.cached += 1
                return read(reply)
            if tokens_left < _MIN_ANSWER_TOKENS:
                budget = self._settings.token_budget
                raise ModelFailure(f"That would exceed the budget of {budget:,} tokens (`model.token_budget`).")
            answer = read(reply := self._send(about, request))
        except ModelFailure as error:
            self._bad_answers += 1
            self.failures.append(f"{about}: {error}")
            self.given_up = not isinstance(error, BadAnswer)
            if self._bad_answers == _MAX_BAD_ANSWERS and not self.given_up:
                self.given_up = True
                self.failures.append(f"Stopped after {_MAX_BAD_ANSWERS} unusable answers in a row.")
            return None
        self._bad_answers = 0
        self._cache.put(request, reply)
        return answer

    def _request(
        self, messages: Sequence[ChatMessage], schema: dict[str, Any] | None, tools: list[dict[str, Any]] | None
    ) -> Request:
        slow = self.endpoint.local or self.endpoint.route is Route.COMMAND
        timeout = self._settings.timeout_seconds or (_LOCAL_TIMEOUT if slow else _TIMEOUT)
        masked = [self._masked(message) for message in messages]
        return Request(self.endpoint, masked, self._settings.answer_tokens, timeout, schema, tools)

    def _masked(self, message: ChatMessage) -> dict[str, Any]:
        content = self.mask.hide_all(message.content)
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        return {"role": message.role, "content": encodable(text), **message.fields}

    def _send(self, about: str, wanted: Request) -> Reply:
        self._client.prepare(self.endpoint)
        pauses = 0
        while True:
            self._progress(about)
            request = self._limits.applied(wanted)
            reply = self._client.call(request)
            self.spent.add(request, reply)
            if (fault := fault_in(reply, request)) is None:
                return reply
            if (pause := pause_after(reply, pauses)) is not None:
                pauses += 1
                self._progress(f"The server is busy ({reply.status}). Trying again in {pause:.0f} s")
                if self._cancel.wait(pause):
                    raise ModelFailure("Cancelled.")
            elif not self._limits.learn(request, reply):
                raise failure_for(fault, reply, request, self._remedy(wanted, request), self.mask)

    def _remedy(self, wanted: Request, sent: Request) -> str:
        if sent.max_tokens < wanted.max_tokens:
            return f"Its server refused {wanted.max_tokens:,}, so set `model.answer_tokens` to the most that it allows."
        limit = "answer_tokens" if sent.max_tokens == self._settings.answer_tokens else "token_budget"
        return f"Raise `model.{limit}`."
