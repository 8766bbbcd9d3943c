"""When a failed request is worth sending again, and in what form."""

import re

from msgspec.structs import replace

from trimtab.core.llm.wire import Fault, Reply, Request

_PAUSES = (1, 3, 9)  # seconds, where the server names no time
_LONGEST_PAUSE = 60
_SMALL_ANSWER = 4096  # tokens, which nearly every model allows
_ABOUT_ANSWER_SIZE = r"(?i)max_(?:completion_|output_|new_)?tokens|in the completion|output tokens"
_REASONING = "reasoning_content"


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
