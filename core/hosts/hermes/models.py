"""The model that a home's config names, as an endpoint."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.snapshot import Problem
from trimtab.core.hosts.hermes.config import Reader, environment
from trimtab.core.text.files import mapping


class Provider(Struct, frozen=True):
    """Its key is `<X>_API_KEY` for one of `keys`, or a variable that is spelled out."""

    url: str
    keys: str
    url_variable: str = ""
    dialect: str = "openai"  # litellm's name for its protocol
    aliases: str = ""

    @property
    def variables(self) -> list[str]:
        return [key if key.endswith("_TOKEN") else f"{key}_API_KEY" for key in self.keys.split()]


PROVIDERS = {
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER", "OPENROUTER", "openrouter"),
    "openai-api": Provider("https://api.openai.com/v1", "OPENAI", "OPENAI", aliases="openai"),
    "anthropic": Provider("https://api.anthropic.com", "ANTHROPIC", "ANTHROPIC", "anthropic", "claude"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta", "GOOGLE GEMINI", "GEMINI", "gemini", "google"
    ),
    "zai": Provider("https://api.z.ai/api/paas/v4", "GLM ZAI Z_AI", "GLM", aliases="glm z-ai z.ai zhipu"),
    "kimi-coding": Provider("https://api.moonshot.ai/v1", "KIMI KIMI_CODING", "KIMI", aliases="kimi moonshot"),
    "kimi-coding-cn": Provider("https://api.moonshot.cn/v1", "KIMI_CN", aliases="kimi-cn moonshot-cn"),
    "minimax": Provider("https://api.minimax.io/anthropic", "MINIMAX", "MINIMAX", "anthropic"),
    "minimax-cn": Provider("https://api.minimaxi.com/anthropic", "MINIMAX_CN", "MINIMAX_CN", "anthropic"),
    "alibaba": Provider("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE", "DASHSCOPE"),
    "deepseek": Provider("https://api.deepseek.com/v1", "DEEPSEEK", "DEEPSEEK", "deepseek"),
    "xai": Provider("https://api.x.ai/v1", "XAI", "XAI", "xai", "x-ai x.ai grok"),
    "nvidia": Provider("https://integrate.api.nvidia.com/v1", "NVIDIA", "NVIDIA"),
    "fireworks": Provider("https://api.fireworks.ai/inference/v1", "FIREWORKS", aliases="fireworks-ai fw"),
    "deepinfra": Provider("https://api.deepinfra.com/v1/openai", "DEEPINFRA", "DEEPINFRA"),
    "huggingface": Provider("https://router.huggingface.co/v1", "HF_TOKEN", "HF", aliases="hf"),
    "ollama-cloud": Provider("https://ollama.com/v1", "OLLAMA", "OLLAMA"),
    "lmstudio": Provider("http://127.0.0.1:1234/v1", "LM", "LM", aliases="lm-studio"),
}
_SLOTS = {Purpose.CURATING: ("curator", "background_review"), Purpose.REVIEWING: ("background_review", "curator")}
_SIGNED_IN = re.compile("nous|openai-codex|copilot.*|.*-oauth|bedrock")
_INSTEAD = "Give Trimtab a model of its own, with `model.name` in trimtab/config.yaml."


def endpoint_for(home: Path, purpose: Purpose) -> Endpoint | None:
    problems: list[Problem] = []
    reader = Reader(home, problems)
    if problems:
        raise ModelFailure(f"{problems[0].path}: {problems[0].message.partition(';')[0]}. So its model is not known.")
    given = reader.merged("model")
    main = {"default": given} if isinstance(given, str) else mapping(given)
    main = main | {"model": main.get("default") or main.get("model")}
    resolver = _Resolver(reader, environment(home))
    for name in _SLOTS[purpose]:
        slot = mapping(mapping(reader.merged("auxiliary")).get(name))
        provider = resolver.text(slot, "provider").lower()
        if slot.get("model") and (provider not in ("", "auto") or slot.get("base_url")):
            if provider in ("main", resolver.text(main, "provider").lower()) and not slot.get("base_url"):
                slot = main | {key: value for key, value in slot.items() if value and key != "provider"}
            return resolver.endpoint(slot, f"Hermes's auxiliary.{name}")
    return resolver.endpoint(main, "Hermes's main model") if main["model"] else None


class _Resolver:
    def __init__(self, reader: Reader, variables: Mapping[str, str]) -> None:
        self._reader, self._variables = reader, variables

    def text(self, fields: Mapping[str, Any], *names: str) -> str:
        return self._reader.expand(str(next((fields[name] for name in names if fields.get(name)), ""))).strip()

    def endpoint(self, slot: Mapping[str, Any], source: str) -> Endpoint:
        """A key from the environment is used only where the config names its provider, or has that one's address."""
        provider, model = self.text(slot, "provider").lower() or "auto", self.text(slot, "model")
        if _SIGNED_IN.fullmatch(provider):
            raise ModelFailure(f"{source} uses {provider}, whose sign-in only Hermes can use. {_INSTEAD}")
        slot = self._named(provider) | {key: value for key, value in slot.items() if value}
        url = self.text(slot, "base_url", "url", "api").rstrip("/")
        key = self.text(slot, "api_key") or self._variables.get(self.text(slot, "key_env"), "")
        if key.startswith("${"):
            raise ModelFailure(f"The api_key of {source} is {key}, which is set neither here nor in the home's .env.")
        dialect = "anthropic" if slot.get("api_mode") == "anthropic_messages" else "openai"
        if known := self._known(provider, url):
            url = url or self._variables.get(f"{known.url_variable}_BASE_URL") or known.url
            key = key or next(filter(None, map(self._variables.get, known.variables)), "")
            dialect = "openai" if url.endswith("/openai") else known.dialect
            model = model.removeprefix("anthropic/") if dialect == "anthropic" else model
        if not url:
            raise ModelFailure(f"Trimtab does not know the address of {source}, on {provider}. {_INSTEAD}")
        found = Endpoint(f"{dialect}/{model}", source, url, key, mapping(slot.get("extra_body")))
        if known and not key and not found.local:
            raise ModelFailure(f"{source} needs {known.variables[0]}, in the environment or the home's .env.")
        return found

    def _known(self, provider: str, url: str) -> Provider | None:
        if provider == "auto" and not url:
            return PROVIDERS["openrouter"] if "OPENROUTER_API_KEY" in self._variables else None
        named = (one for name, one in PROVIDERS.items() if provider in (name, *one.aliases.split()))
        return next(named, None) or next((one for one in PROVIDERS.values() if one.url == url), None)

    def _named(self, provider: str) -> dict[str, Any]:
        """The provider, if the config defines it."""
        listed = self._reader.merged("custom_providers")
        defined = [(one.get("name"), one) for one in map(mapping, listed if isinstance(listed, list) else ())]
        wanted = provider.removeprefix("custom:").replace(" ", "-")
        for name, fields in (*mapping(self._reader.merged("providers")).items(), *defined):
            if str(name).strip().lower().replace(" ", "-") == wanted:
                return mapping(fields)
        return {}
