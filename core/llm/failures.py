"""A failed request: what to tell the operator, and whether it is worth sending again."""

import re

from msgspec.structs import replace

from trimtab.core.domain.endpoint import Route
from trimtab.core.domain.errors import BadAnswer, ModelFailure
from trimtab.core.llm.wire import Fault, Reply, Request
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.mask import SecretMask

_MESSAGES = {
    Fault.KEY: (ModelFailure, "{to} refused the key. Check the key for {source}."),
    Fault.FORBIDDEN: (ModelFailure, "{to} does not allow this request (403)."),
    Fault.CREDIT: (ModelFailure, "{to} says that the account is out of credit ({status})."),
    Fault.RATE: (ModelFailure, "{to} is rate-limited (429). Try again {later}."),
    Fault.BUSY: (ModelFailure, "{to} is overloaded or down ({status}). Try again {later}."),
    Fault.MISSING: (ModelFailure, "{to} was not found (404). Check the name and the address in {source}."),
    Fault.TIMEOUT: (ModelFailure, "{to} timed out after {timeout:g} s. Raise `model.timeout_seconds` if it is slow."),
    Fault.UNREACHABLE: (ModelFailure, "Cannot connect to {to}. Is the server running?"),
    Fault.EXITED: (ModelFailure, "{to} failed with exit code {status}."),
    Fault.OTHER: (ModelFailure, "{to} failed."),
    Fault.TOO_LONG: (BadAnswer, "The request overflows the context of {name}. Give it a larger one."),
    Fault.CLIPPED: (
        BadAnswer,
        "{to} seems to have cut the request at {read:,} tokens. Give it a larger context. For Ollama, set "
        "`model.name` to ollama/{name}, or start it with a larger OLLAMA_CONTEXT_LENGTH.",
    ),
    Fault.CUT_OFF: (BadAnswer, "The model's answer was cut off at {tokens:,} tokens. {remedy}"),
    Fault.REFUSED: (BadAnswer, "The model refused to answer."),
    Fault.EMPTY: (BadAnswer, "The model's answer was empty."),
}
_UNQUOTED = (Fault.MISSING, Fault.UNREACHABLE, Fault.TOO_LONG, Fault.CLIPPED, Fault.CUT_OFF)
_SMALL_CONTEXTS = (2047, 2048, 4095, 4096)  # what Ollama reports having read of a prompt that it has cut
_QUOTED_CHARS = 240
_PAUSES = (1, 3, 9)  # seconds, where the server names no time
_LONGEST_PAUSE = 60
_SMALL_ANSWER = 4096  # tokens, which nearly every model allows
_ABOUT_ANSWER_SIZE = r"(?i)max_(?:completion_|output_|new_)?tokens|in the completion|output tokens"
_REASONING = "reasoning_content"


def fault_in(reply: Reply, request: Request) -> Fault | None:
    if request.endpoint.local and reply.tokens_in in _SMALL_CONTEXTS and request.size > reply.tokens_in:
        return Fault.CLIPPED
    answered = reply.text.strip() or reply.calls or request.messages[-1]["role"] == "tool"  # it may have finished
    return reply.fault or (None if answered else Fault.EMPTY)


def failure_for(fault: Fault, reply: Reply, request: Request, remedy: str, mask: SecretMask) -> ModelFailure:
    """`remedy` says how to make room for a longer answer."""
    endpoint, (kind, template) = request.endpoint, _MESSAGES[fault]
    if fault is Fault.KEY and endpoint.route is Route.HOST:
        template = "{to} refused the key or the sign-in of {source}. Check that the agent itself can use it."
    elif fault is Fault.KEY and not endpoint.key:
        template = "{to} wants a key, and {source} gives none."
    message = template.format(
        to=endpoint.name if endpoint.route is Route.COMMAND else endpoint.destination,
        name=endpoint.name,
        source=endpoint.source,
        status=reply.status,
        later=f"in {reply.retry_after:,.0f} s" if reply.retry_after else "later",
        timeout=request.timeout,
        read=reply.tokens_in,
        tokens=request.max_tokens,
        remedy=remedy,
    )
    if fault in _UNQUOTED or not (quote := " ".join(mask.hide(reply.text).split())):
        return kind(message)
    if endpoint.route is Route.COMMAND and len(quote) > _QUOTED_CHARS:  # a program gives the cause last
        quote = "…" + quote[1 - _QUOTED_CHARS :]
    return kind(f"{message} It said: “{excerpt(quote, _QUOTED_CHARS)}”")


def pause_after(reply: Reply, pauses_so_far: int) -> float | None:
    """How many seconds to wait before the next try, or None to give up."""
    if reply.fault not in (Fault.RATE, Fault.BUSY) or pauses_so_far >= len(_PAUSES):
        return None
    pause = _PAUSES[pauses_so_far] if reply.retry_after is None else reply.retry_after
    return pause if pause <= _LONGEST_PAUSE else None


class ServerLimits:
    """The features that a server has rejected. Requests go without them for the rest of the job."""

    def __init__(self) -> None:
        self._small_answers = self._no_schema = self._no_reasoning = False

    def applied(self, request: Request) -> Request:
        if self._small_answers:
            request = replace(request, max_tokens=min(request.max_tokens, _SMALL_ANSWER))
        if self._no_reasoning:
            messages = [{name: message[name] for name in message if name != _REASONING} for message in request.messages]
            request = replace(request, messages=messages)
        return replace(request, schema=None) if self._no_schema else request  # the prompt has the schema too

    def learn(self, request: Request, reply: Reply) -> bool:
        """Note what the server rejected, and return whether a plainer request may succeed."""
        if reply.status not in (400, 422) or reply.fault not in (Fault.OTHER, Fault.TOO_LONG):
            return False
        if request.max_tokens > _SMALL_ANSWER and re.search(_ABOUT_ANSWER_SIZE, reply.text):
            self._small_answers = True
        elif _REASONING in reply.text and any(_REASONING in message for message in request.messages):
            self._no_reasoning = True
        elif request.schema and reply.fault is Fault.OTHER:
            self._no_schema = True
        else:
            return False
        return True
