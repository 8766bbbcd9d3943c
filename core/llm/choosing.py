"""Trimtab's own setting for a model, as an endpoint."""

from collections.abc import Mapping

from trimtab.core.domain.endpoint import Endpoint
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.domain.settings import ModelSettings

# Before another word, a slash is part of the model's name on an OpenAI-style server.
_DIALECTS = ("openai", "anthropic", "ollama", "ollama_chat", "azure", "gemini", "openrouter", "hosted_vllm")
_OLLAMA = "http://localhost:11434"


def own_endpoint(settings: ModelSettings, variables: Mapping[str, str], source: str) -> Endpoint:
    """An address of the operator's gets no key but the one that `key_env` names."""
    name, url = (
        settings.name.strip() or "default",
        settings.base_url.strip().rstrip("/").removesuffix("/chat/completions"),
    )
    provider, slash, rest = name.partition("/")
    provider = provider.lower()
    if url and not (slash and provider in _DIALECTS):
        provider, rest = "openai", name
    elif not rest:
        raise ModelFailure(f"In {source}, give `model.name` as provider/model, or add `model.base_url`.")
    if provider.startswith("ollama"):
        provider, url = "ollama_chat", url.removesuffix("/v1") or _OLLAMA
    variable = settings.key_env.strip() or ("" if url else f"{provider.upper()}_API_KEY")
    if variable and not variables.get(variable):
        named = variable if variable.isupper() and variable.isidentifier() else "the variable that `key_env` names"
        raise ModelFailure(f"{name} needs a key: set {named}, in the environment or the home's .env.")
    return Endpoint(f"{provider}/{rest}", source, url, variables.get(variable, ""))
