"""Post and edit messages in one Discord channel, by webhook or as a bot."""

import re
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from msgspec import Struct

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.domain.settings import DiscordSettings
from trimtab.core.safety.display import escaped

LONGEST = 2000  # UTF-16 units
_NO_PREVIEWS = 1 << 2
_UNKNOWN_MESSAGE = 10008
_TIMEOUT = 5
_DOWN = 30  # seconds until the next try


class Shut(TrimtabError):
    """Discord has turned us away. Asking again could get this address banned."""


class Delayed(TrimtabError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Posted(Struct, frozen=True):
    id: str
    wait: float = 0  # seconds until the next request may go
    rejected: int = 0  # the status, if Discord would not take this message


class Channel(Struct, frozen=True):
    """`url` and `token` are secrets, so no message names them."""

    url: str
    token: str = ""
    thread: int | None = None

    def __repr__(self) -> str:
        return "Channel()"

    def send(self, text: str, message: str = "", nonce: str = "") -> Posted:
        """With a `message`, edit that one. One that has been deleted stays so."""
        import httpx

        body: dict[str, Any] = {"content": text, "allowed_mentions": {"parse": []}, "flags": _NO_PREVIEWS}
        headers = {"User-Agent": f"DiscordBot (trimtab, {version('trimtab')})"}
        query = {} if self.token or message else {"wait": "true"}
        if self.token:
            headers["Authorization"] = f"Bot {self.token}"
            body |= {"nonce": nonce, "enforce_nonce": True} if nonce and not message else {}
        elif self.thread:
            query["thread_id"] = str(self.thread)
        try:
            url = httpx.URL(self.url).copy_merge_params(query)
            url = url.copy_with(
                path=url.path.rstrip("/") + (f"/messages/{message}" if message else ("/messages" if self.token else ""))
            )
            response = httpx.request("PATCH" if message else "POST", url, json=body, headers=headers, timeout=_TIMEOUT)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
            raise Shut("Discord's address or token is malformed.") from None
        except httpx.HTTPError as error:
            raise Delayed(f"Discord cannot be reached ({type(error).__name__}).", _DOWN) from None
        answer: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            answer = dict(response.json())
        return _outcome(response.status_code, response.headers, answer, message)


def channel_of(settings: DiscordSettings, variables: Mapping[str, str]) -> Channel | None:
    """The host's bot token is used only if Trimtab's settings name a channel."""
    if webhook := variables.get(settings.webhook_env, "").strip():
        return Channel(webhook, thread=settings.thread)
    if settings.channel and (token := variables.get(settings.token_env, "").strip()):
        return Channel(f"{settings.api_url.rstrip('/')}/channels/{settings.channel}", token)
    if settings.channel or settings.webhook_env != DiscordSettings().webhook_env:
        setting = "token_env" if settings.channel else "webhook_env"
        raise Shut(f"Discord is off: `discord.{setting}` should name a variable that is set, as in the home's .env.")
    return None


def literal(text: str) -> str:
    """Text that Discord shows as it is: no formatting, no link and no mention."""
    plain = re.sub(r"([\\*_~`|<>#\[\]])", r"\\\1", escaped(" ".join(text.split())))
    return plain.replace("@", "@\u200b").replace("://", ":\u200b//")


def _outcome(status: int, headers: Mapping[str, str], answer: Mapping[str, Any], message: str) -> Posted:
    if status == 429:
        raise Delayed(
            "Discord's rate limit was reached.", _seconds(answer.get("retry_after") or headers.get("Retry-After"))
        )
    if status in (401, 403) or (status == 404 and not (message and answer.get("code") == _UNKNOWN_MESSAGE)):
        raise Shut(f"Discord answered {status}. Check the webhook, or the bot's token, channel and permissions.")
    if status >= 500:
        raise Delayed(f"Discord is down ({status}).", _DOWN)
    wait = _seconds(headers.get("X-RateLimit-Reset-After")) if headers.get("X-RateLimit-Remaining") == "0" else 0
    identity = identity if (identity := str(answer.get("id"))).isdecimal() else ""
    return Posted(message or identity, wait, status if status >= 300 and status != 404 else 0)


def _seconds(value: Any) -> float:
    with suppress(TypeError, ValueError):
        return min(86_400, max(0.0, float(value)))
    return _DOWN
