"""A cache of the model's replies, keyed by the content of the request. It can be deleted at any time."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from trimtab.core.domain.endpoint import Route
from trimtab.core.llm.wire import Reply, Request
from trimtab.core.text.cache import Cache
from trimtab.core.text.files import digest

_MAX_FILES = 20_000


class AnswerCache:
    def __init__(self, cache: Cache) -> None:
        self._folder = cache.folder / "answers"

    def get(self, request: Request) -> Reply | None:
        with suppress(OSError, ValueError):
            return msgspec.json.decode(self._path(request).read_bytes(), type=Reply)
        return None

    def put(self, request: Request, reply: Reply) -> None:
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._path(request).write_bytes(msgspec.json.encode(reply))

    def prune(self) -> None:
        with suppress(OSError):
            for file in sorted(self._folder.iterdir(), key=os.path.getmtime)[:-_MAX_FILES]:
                file.unlink()

    def _path(self, request: Request) -> Path:
        endpoint = request.endpoint
        command = endpoint.command if endpoint.route is Route.COMMAND else ()
        key = endpoint.model, endpoint.base_url, endpoint.extra_body, request.messages, request.schema, request.tools
        return self._folder / digest(msgspec.json.encode([*key, *command]))
