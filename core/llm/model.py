"""A model, for the length of one command or job: its budget, its cache and its failures."""

import json
import re
from collections.abc import Callable, Sequence
from threading import Event
from typing import Any, Self, TypeVar

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint
from trimtab.core.domain.errors import BadAnswer, ModelFailure
from trimtab.core.domain.settings import ModelSettings
from trimtab.core.llm.cache import Answers
from trimtab.core.llm.child import Child
from trimtab.core.llm.schemas import bounded, parsed, schema_of
from trimtab.core.llm.wire import Fault, Reply, Request
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.veil import Veil
from trimtab.core.text.files import encodable
from trimtab.core.text.words import count

T = TypeVar("T")
_BYTES_PER_TOKEN = 3  # errs towards too many tokens
_SHORTEST_ANSWER = 256
_TIMEOUT, _LOCAL_TIMEOUT = 120, 600  # seconds
_NOTHING_TO_DO = re.compile(r"\b(?:done|nothing)\b", re.IGNORECASE)
_PATIENCE = 5  # bad answers in a row
_FAULTS = {
    Fault.KEY: (ModelFailure, "{to} refused the key. Check the key for {source}."),
    Fault.RATE: (ModelFailure, "{to} is rate-limited, or out of credit (429). Try again later."),
    Fault.MISSING: (ModelFailure, "{to} was not found (404). Check the name and the address in {source}."),
    Fault.TIMEOUT: (ModelFailure, "{to} timed out after {timeout:g} s. Raise `model.timeout_seconds` if it is slow."),
    Fault.UNREACHABLE: (ModelFailure, "Cannot connect to {to}. Is the server running?"),
    Fault.OTHER: (ModelFailure, "{to} failed."),
    Fault.TOO_LONG: (BadAnswer, "The request overflows the context of {name}. Give it a larger one."),
    Fault.CUT_OFF: (BadAnswer, "The model's answer was cut off at {tokens:,} tokens. Raise `model.{limit}`."),
    Fault.REFUSED: (BadAnswer, "The model refused to answer."),
    Fault.EMPTY: (BadAnswer, "The model's answer was empty."),
}


class Spending(Struct):
    requests: int = 0
    cached: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = 0.0  # in US dollars, or None if the price is not known

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else f"${self.cost:.4f}" if self.cost else "no cost"
        cached = f", {self.cached:,} from the cache" * bool(self.cached)
        return (
            f"{count(self.requests, 'request')}{cached}: {self.tokens_in:,} tokens in, {self.tokens_out:,} out, {cost}"
        )


class Said(Struct, frozen=True):
    """One message to the model. `content` is text, or a document that is sent as JSON."""

    role: str
    content: Any
    fields: dict[str, Any] = {}


class Model:
    """Use it in a `with`. `failures` lists what went wrong, for the operator."""

    def __init__(
        self,
        endpoint: Endpoint,
        settings: ModelSettings,
        veil: Veil,
        answers: Answers,
        progress: Callable[[str], None] = lambda doing: None,
        cancel: Event | None = None,
    ) -> None:
        self.endpoint, self.veil = endpoint, veil
        self.spent = Spending()
        self.failures: list[str] = []
        self.given_up = False
        self._settings, self._answers, self._progress = settings, answers, progress
        self._cancel = cancel or Event()
        self._child = Child(self._cancel)
        self._bad_answers = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close()
        self._answers.prune()

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    def ask(self, about: str, instructions: str, document: object, kind: type[T], rows: int | None = None) -> T | None:
        """The answer as a record of this kind, or None if there is no usable one."""
        schema = bounded(schema_of(kind), rows) if self.endpoint.local else schema_of(kind)
        system = f"{instructions}\n\nAnswer with one JSON object that fits this schema:\n{json.dumps(schema)}"
        said = [Said("system", system), Said("user", document)]
        return self._attempt(about, said, lambda reply: parsed(reply.text, kind), schema, None)

    def step(self, about: str, said: Sequence[Said], tools: list[dict[str, Any]]) -> Reply | None:
        """One step of a run with tools, or None if it failed."""

        def read(reply: Reply) -> Reply:
            if not (reply.calls or said[-1].role == "tool" or _NOTHING_TO_DO.search(reply.text[-300:])):
                raise BadAnswer("The model's answer is malformed: it used none of its tools. Does it support them?")
            return reply

        return self._attempt(about, said, read, None, tools)

    def _attempt(
        self,
        about: str,
        said: Sequence[Said],
        read: Callable[[Reply], T],
        schema: dict[str, Any] | None,
        tools: list[dict[str, Any]] | None,
    ) -> T | None:
        if self.given_up:
            return None
        messages = [self._hidden(one) for one in said]
        size = len(json.dumps([messages, tools], ensure_ascii=False).encode()) // _BYTES_PER_TOKEN
        left = self._settings.token_budget - self.spent.tokens_in - self.spent.tokens_out - size
        room = min(left, self._settings.answer_tokens)
        timeout = self._settings.timeout_seconds or (_LOCAL_TIMEOUT if self.endpoint.local else _TIMEOUT)
        request = Request(self.endpoint, messages, room, timeout, schema, tools)
        try:
            if self.cancelled:
                raise ModelFailure("Cancelled.")
            if reply := self._answers.get(request):
                self.spent.cached += 1
                return read(reply)
            if left < _SHORTEST_ANSWER:
                budget = self._settings.token_budget
                raise ModelFailure(f"That would pass the budget of {budget:,} tokens (`model.token_budget`).")
            answer = read(reply := self._send(about, request, size))
        except ModelFailure as error:
            self._bad_answers += 1
            self.failures.append(f"{about}: {error}")
            self.given_up = not isinstance(error, BadAnswer)
            if self._bad_answers == _PATIENCE and not self.given_up:
                self.given_up = True
                self.failures.append(f"Stopped after {_PATIENCE} unusable answers in a row.")
            return None
        self._bad_answers = 0
        self._answers.put(request, reply)
        return answer

    def _hidden(self, said: Said) -> dict[str, Any]:
        content = self.veil.over(said.content)
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        return {"role": said.role, "content": encodable(text), **said.fields}

    def _send(self, about: str, request: Request, size: int) -> Reply:
        if not self._child.running:
            self._progress("Loading litellm")
            self._child.start(proxied=not self.endpoint.local)
        self._progress(about)
        self.spent.requests += 1
        reply, spent = self._child.call(request), self.spent
        if reply.fault in (None, Fault.CUT_OFF) or reply.tokens_in:  # a server that does not count is estimated
            spent.tokens_in += reply.tokens_in or size
            spent.tokens_out += reply.tokens_out or len(reply.text.encode()) // _BYTES_PER_TOKEN
            cost = reply.cost or (0.0 if self.endpoint.local else None)
            spent.cost = None if cost is None or spent.cost is None else spent.cost + cost
        answered = reply.text.strip() or reply.calls or request.messages[-1]["role"] == "tool"  # it may just be done
        if fault := reply.fault or (None if answered else Fault.EMPTY):
            raise self._failure(fault, reply, request)
        return reply

    def _failure(self, fault: Fault, reply: Reply, request: Request) -> ModelFailure:
        kind, words = _FAULTS[fault]
        words = "{to} wants a key, and {source} gives none." if fault is Fault.KEY and not self.endpoint.key else words
        message = words.format(
            to=self.endpoint.destination,
            name=self.endpoint.name,
            source=self.endpoint.source,
            timeout=request.timeout,
            tokens=request.max_tokens,
            limit="answer_tokens" if request.max_tokens == self._settings.answer_tokens else "token_budget",
        )
        telling = fault in (Fault.KEY, Fault.RATE, Fault.OTHER, Fault.REFUSED) and reply.text.strip()
        return kind(message + f" It said: “{excerpt(self.veil.hide(reply.text), 160)}”" * bool(telling))
