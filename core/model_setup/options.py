"""The ways to a model that this machine has, for the operator to pick from. Looking for them runs nothing."""

import shutil
from collections.abc import Mapping

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.model_setup.choice import ModelChoice, NoModel, endpoint_of, is_configured
from trimtab.core.model_setup.consent import disclosure
from trimtab.core.workspace import Workspace

_KEYED_PROVIDERS = ("anthropic", "openai", "openrouter", "gemini", "deepseek", "xai", "mistral", "groq")


class KnownProgram(Struct, frozen=True):
    """A program that can act as a model. `command` turns off as many of its tools, memories and logs as it can."""

    title: str
    command: str
    caution: str = ""


PROGRAMS = (
    KnownProgram(
        "Claude Code",
        "claude -p --safe-mode --tools '' --strict-mcp-config --no-session-persistence",
        "If ANTHROPIC_API_KEY is set, it is billed in place of a subscription.",
    ),
    KnownProgram("llm", "llm --no-log --no-stream"),
    KnownProgram(
        "Codex",
        "codex exec --ephemeral --ignore-user-config --skip-git-repo-check -s read-only --disable shell_tool "
        "-c web_search=disabled -",
        "This line is untested. Codex keeps some tools, which can read your files.",
    ),
    KnownProgram(
        "OpenClaw",
        "openclaw infer model run --local --prompt {prompt}",
        "This line is untested. The request is an argument, which other users of this machine can see.",
    ),
)


def programs_on_path() -> list[KnownProgram]:
    return [program for program in PROGRAMS if shutil.which(program.command.split()[0])]


def available_providers(variables: Mapping[str, str]) -> dict[str, str]:
    """Find the providers that seem to be set up. The key is litellm's name, and the value says what was found."""
    keys = {provider: f"{provider.upper()}_API_KEY" for provider in _KEYED_PROVIDERS}
    found = {provider: f"{key} is set" for provider, key in keys.items() if variables.get(key)}
    return found | ({"ollama": "Ollama is installed"} if shutil.which("ollama") else {})


class ModelOption(Struct, frozen=True):
    """With an `endpoint` it is ready. With a `question` the operator has to complete it. Otherwise it is unusable."""

    title: str
    detail: str
    choice: ModelChoice
    endpoint: Endpoint | None = None
    question: str = ""


def model_options(workspace: Workspace, purpose: Purpose, sent: str) -> list[ModelOption]:
    """List the options, usable ones first. This can take seconds, since the host is asked for its model."""

    def resolved(title: str, choice: ModelChoice, caution: str = "") -> list[ModelOption]:
        try:
            endpoint = endpoint_of(workspace, choice, purpose)
        except NoModel:
            return []
        except ModelFailure as error:
            return [ModelOption(f"{title} (cannot be used)", str(error), choice)]
        named = f"{title}: {endpoint.name}" if choice.route in (None, Route.HOST) else title
        return [ModelOption(named, f"{disclosure(endpoint, sent)} {caution}".strip(), choice, endpoint)]

    options = resolved("The model in Trimtab's config", ModelChoice()) if is_configured(workspace) else []
    options += resolved(f"{workspace.host.title}'s own model", ModelChoice(Route.HOST))
    for program in programs_on_path():
        choice = ModelChoice(Route.COMMAND, program.command)
        options += resolved(f"{program.title}, found on PATH", choice, program.caution)
    for provider, evidence in available_providers(workspace.host.environment()).items():
        detail = "You name the model next, and see where the text goes before anything is sent."
        question, choice = f"Which model? Type its name after {provider}/", ModelChoice(Route.LITELLM, f"{provider}/")
        options.append(ModelOption(f"{evidence}: name a model…", detail, choice, question=question))
    if purpose is not Purpose.REVIEWING:  # a review takes many requests
        options += resolved("Copy and paste, with any chat window", ModelChoice(Route.BY_HAND))
    detail = "Any program that reads a prompt and prints an answer. You type its command line next."
    question = "Which command? It gets the prompt on its standard input, and no shell reads it."
    options.append(ModelOption("Another program…", detail, ModelChoice(Route.COMMAND), question=question))
    return sorted(options, key=lambda option: not (option.endpoint or option.question))
