"""The model that a home's config names, as an endpoint: through Hermes's client, or else at its plain address."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes.config_reader import Reader, environment
from trimtab.core.hosts.hermes.interpreter import VARIABLE, hermes_python
from trimtab.core.safety.display import excerpt
from trimtab.core.safety.mask import SecretMask
from trimtab.core.text.files import mapping

_SLOTS = {Purpose.CURATING: ("curator", "background_review"), Purpose.REVIEWING: ("background_review", "curator")}
_NO_SIGN_IN = (
    "A sign-in cannot be used with --read-only, or in another user's home, because Hermes writes there to renew it."
)


def endpoint_for(home: Path, purpose: Purpose, read_only: bool) -> Endpoint | None:
    problems: list[Problem] = []
    reader = Reader(home, problems)
    if problems:
        raise ModelFailure(f"{problems[0].path}: {problems[0].message.partition(';')[0]}. So its model is not known.")
    setting = _Setting(reader, environment(home), purpose)
    if not setting.text("model"):
        return None
    python = hermes_python()
    return _through_hermes(python, home, setting, read_only) if python else _at_its_address(setting)


class _Setting:
    """The part of the config that names the model: a slot under `auxiliary`, or the main one."""

    def __init__(self, reader: Reader, variables: Mapping[str, str], purpose: Purpose) -> None:
        self._reader, self.variables = reader, variables
        given = reader.merged("model")
        main = {"default": given} if isinstance(given, str) else mapping(given)
        self.slot, self.fields = "", main | {"model": main.get("default") or main.get("model")}
        for name in _SLOTS[purpose]:
            written = mapping(mapping(reader.merged("auxiliary")).get(name))
            fields = {key: value for key, value in written.items() if value not in (None, "")}
            provider = reader.expand(str(fields.get("provider", "auto"))).strip().lower()
            if "model" in fields and (provider != "auto" or "base_url" in fields):
                if provider in ("main", self.provider) and "base_url" not in fields:
                    fields = main | fields | {"provider": self.provider}
                self.slot, self.fields = name, fields
                break
        self.defined = self._definition()
        self.fields = self.defined | {key: value for key, value in self.fields.items() if value}

    @property
    def source(self) -> str:
        return f"Hermes's auxiliary.{self.slot}" if self.slot else "Hermes's main model"

    @property
    def provider(self) -> str:
        return self.text("provider").lower() or "auto"

    @property
    def address(self) -> str:
        return self.text("base_url", "url", "api").rstrip("/")

    @property
    def key(self) -> str:
        return self.text("api_key") or self.variables.get(self.text("key_env"), "")

    @property
    def extra_body(self) -> dict[str, Any]:
        return mapping(self.fields.get("extra_body"))

    def text(self, *names: str) -> str:
        return self._reader.expand(str(next(filter(None, map(self.fields.get, names)), ""))).strip()

    def _definition(self) -> dict[str, Any]:
        """The provider, if the config defines it."""
        listed = self._reader.merged("custom_providers")
        custom = [(fields.get("name"), fields) for fields in map(mapping, listed if isinstance(listed, list) else ())]
        wanted = self.provider.removeprefix("custom:").replace(" ", "-")
        for name, fields in (*mapping(self._reader.merged("providers")).items(), *custom):
            if str(name).strip().lower().replace(" ", "-") == wanted:
                return mapping(fields)
        return {}


def _through_hermes(python: Path, home: Path, setting: _Setting, read_only: bool) -> Endpoint:
    """Hermes writes in any home that it starts in. Where it must not, it runs in a copy of the settings."""
    from trimtab.core.llm.worker_process import greeting_of  # other commands should not wait for it to load

    in_copy = read_only or home.stat().st_uid != os.geteuid()
    has_sign_ins = in_copy and os.path.exists(home / "auth.json")
    if has_sign_ins and setting.provider == "auto" and not setting.address:  # the copy might pick another provider
        raise ModelFailure(f"{setting.source} names no provider, so it may be using a sign-in. {_NO_SIGN_IN}")
    script = Path(__file__).with_name("client.py")
    command = (str(python), "-I", "-B", str(script), str(home.absolute()), setting.slot, "copy" if in_copy else "own")
    greeting = greeting_of(command)
    if not greeting.error:
        found = (greeting.model, setting.source, greeting.address, setting.key, setting.extra_body)
        return Endpoint(*found, Route.HOST, command)
    if greeting.broken:  # such as a version of Hermes whose client has changed
        with suppress(ModelFailure):
            return _at_its_address(setting)
    said = excerpt(SecretMask(setting.variables, setting.key).hide(greeting.error), 240)
    message = f"Hermes's client cannot use {setting.source}. It said: “{said}”"
    raise ModelFailure(f"{message} {_NO_SIGN_IN}" if has_sign_ins else message)


def _at_its_address(setting: _Setting) -> Endpoint:
    """For litellm. A key from the environment is used only where the config names its provider."""
    provider, address, model = setting.provider, setting.address, setting.text("model")
    custom = provider in ("auto", "custom", "main") or bool(setting.defined)
    key = setting.key or ("" if custom else setting.variables.get(f"{provider.upper()}_API_KEY", ""))
    if key.startswith("${"):
        raise ModelFailure(f"The api_key of {setting.source} is {key}, which is not set here or in the home's .env.")
    found = Endpoint(f"openai/{model}", setting.source, address, key, setting.extra_body)
    if not address or not (custom or key or found.local):
        raise ModelFailure(
            f"{setting.source} is {model} on {provider}, which needs Hermes's own client, and Hermes was not found "
            f"on this machine. Set {VARIABLE} to its Python, or give Trimtab a `model.name` or a `model.command`."
        )
    anthropic_address = urlsplit(address).path.removesuffix("/v1").endswith("/anthropic")
    if setting.text("api_mode") != "anthropic_messages" and provider != "anthropic" and not anthropic_address:
        return found
    model = model.removeprefix("anthropic/")
    model = model.replace(".", "-") if model.startswith("claude-") else model
    return Endpoint(f"anthropic/{model}", setting.source, address.removesuffix("/v1"), key, setting.extra_body)
