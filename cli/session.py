"""One run of a command: the options that commands share, and the home, which is opened when it is first needed."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec import Struct
from msgspec.structs import replace

from trimtab.cli.options import SESSION_OPTIONS
from trimtab.cli.output import tell
from trimtab.core.domain.errors import Refused, Unreadable
from trimtab.core.domain.memory import MemoryFile, Target
from trimtab.core.domain.skills import SKILL_FILE, Skill
from trimtab.core.domain.snapshot import Problem, Snapshot
from trimtab.core.history.recorder import record_versions
from trimtab.core.skills.lookup import find_skill
from trimtab.core.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from trimtab.core.demo.homes import Demos

_FEW = 3


class GlobalOptions(Struct, frozen=True):
    home: Path | None
    host: str | None
    profile: str | None
    read_only: bool
    demo: bool


# A command takes these too, so that they may come before it or after it.
_GLOBAL = {
    "home": Annotated[Path | None, typer.Option("--home", hidden=True)],
    "host": Annotated[str | None, typer.Option("--host", hidden=True)],
    "profile": Annotated[str | None, typer.Option("--profile", hidden=True)],
    "read_only": Annotated[bool, typer.Option("--read-only", hidden=True)],
    "demo": Annotated[bool, typer.Option("--demo", hidden=True)],
}


def checked(options: GlobalOptions) -> GlobalOptions:
    if options.demo and (options.home or options.profile):
        raise typer.BadParameter("it has a home of its own, so leave out --home and --profile", param_hint="--demo")
    return replace(options, home=options.home and Path(os.path.expanduser(options.home)))


class Session(Struct, dict=True):
    context: typer.Context
    use_model: bool | None = None
    ask: str | None = None
    answer: str | None = None
    make_room: bool = False
    override: str = ""
    dry_run: bool = False
    yes: bool = False
    idle_yes: bool = False
    reveal: bool = False
    as_json: bool = False

    @property
    def options(self) -> GlobalOptions:
        return self.context.obj  # type: ignore[no-any-return]

    @cached_property
    def workspace(self) -> Workspace:
        """Opening settles any change that a crash interrupted, and notes what has changed."""
        options, in_command = self.options, self.context.parent is not None  # otherwise it is the dashboard
        if options.demo:
            if in_command:
                tell("This is a throwaway home: the next command gets a new one, with other ids.")
            return self.demos.open(options.host, options.read_only)
        workspace = open_workspace(options.home, options.host, options.profile, options.read_only)
        if (host := workspace.host).guessed and in_command:
            tell(f"No home was named, so Trimtab opened {host.profile}. `trimtab homes` lists the others.")
        for message in workspace.recover_on_opening():
            tell(message)
        if in_command:
            looks = not self.context.command_path.startswith("trimtab curator")
            warn(workspace.out_of_reach() or (record_versions(workspace) if looks else ()))
        return workspace

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.workspace.snapshot()

    @cached_property
    def demos(self) -> "Demos":
        from trimtab.core.demo.homes import demos  # brings the trim rules

        return self.context.with_resource(demos())

    @property
    def can_ask(self) -> bool:
        return not self.as_json and sys.stdin.isatty() and sys.stdout.isatty()

    def require_consent(self, question: str = "Apply this?") -> None:
        if not self.yes and not self.can_ask:
            raise Refused("Nothing was changed. There is no terminal to ask on, so add --yes to apply this.")
        if not self.yes and not typer.confirm(f"\n{question}"):
            raise Refused("Nothing was changed.")

    def read_again(self) -> None:
        """The agent may have written while the operator was in an editor."""
        vars(self).pop("snapshot", None)

    def skill(self, name: str) -> Skill:
        return find_skill(self.snapshot.skills, name)

    def skills(self, names: Iterable[str] | None) -> list[Skill]:
        return list(map(self.skill, names or ()))

    def memory_files(self, target: Target | None) -> list[MemoryFile]:
        """One unreadable file is a warning, unless it leaves nothing to work on."""
        memory = self.snapshot.memory
        if not (files := [file for file in memory if target in (None, file.target)]):
            tell(f"This kind of home has no {f'{target.upper()}.md' if memory and target else 'memory'}.")
        broken = next((file for file in files if file.problem), None)
        if broken and not any(file.entries for file in files):
            raise Unreadable(broken.path, str(broken.problem))
        warn(problem for problem in self.snapshot.problems if not problem.path.endswith(SKILL_FILE))
        return files


def command(*shared: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Make a command of a function that takes a `Session` first. It gains these of `SESSION_OPTIONS`, and --json."""
    names = (*shared, "as_json")

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def run(context: typer.Context, **given: Any) -> None:
            later = {name: value for name in _GLOBAL if (value := given.pop(name))}
            context.obj = checked(replace(context.obj, **later))
            function(Session(context, **{name: given.pop(name) for name in names}), **given)

        first, *own = (declared := signature(function)).parameters.values()
        options = zip(names, map(SESSION_OPTIONS.__getitem__, names), strict=True)
        added = [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=v) for name, (kind, v) in options]
        added += [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=None) for name, kind in _GLOBAL.items()
        ]
        parameters = [first.replace(name="context", annotation=typer.Context), *own, *added]
        vars(run)["__signature__"] = declared.replace(parameters=parameters)  # which is what Typer reads
        return run

    return decorate


def warn(problems: Iterable[Problem]) -> None:
    """Many broken skills would bury the report."""
    listed = list(problems)
    broken = [problem for problem in listed if problem.path.endswith(SKILL_FILE)]
    for problem in listed:
        if len(broken) <= _FEW or not problem.path.endswith(SKILL_FILE):
            tell(f"Warning: {problem.path}: {problem.message}")
    if len(broken) > _FEW:
        tell(f"Warning: {len(broken):,} skills are broken. `trimtab status` says why.")
