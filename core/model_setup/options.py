"""The ways to a model that were found on this machine, for the operator to choose from."""

from msgspec import Struct

from trimtab.core.domain.endpoint import Endpoint, Purpose, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.llm.installed import available_providers, programs_on_path
from trimtab.core.model_setup.choice import ModelChoice, NoModel, endpoint_of, is_configured
from trimtab.core.model_setup.consent import disclosure
from trimtab.core.workspace import Workspace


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
