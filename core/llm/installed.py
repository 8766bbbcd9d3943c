"""Ways to a model that this machine may have. Looking for them runs nothing and connects to nothing."""

import shutil
from collections.abc import Mapping

from msgspec import Struct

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
