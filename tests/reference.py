"""The generated tables of docs/reference/. `make docs` writes them.

A page holds each one between `<!-- generated: NAME -->` and `<!-- end -->`, and the rest of the page is left alone.
"""

import re
from collections import Counter
from pathlib import Path
from typing import get_args

import msgspec
import typer.main
from textual.keys import format_key

from trimtab.cli.app import app_for
from trimtab.core.domain.intents import Intent
from trimtab.core.domain.settings import PRE_APPROVABLE, Settings
from trimtab.core.domain.steps import Step
from trimtab.core.memory.router import QUESTIONS
from trimtab.core.model_setup.options import PROGRAMS
from trimtab.core.safety.threats.search import FAMILIES
from trimtab.core.skills.portability import PORTABILITY_RULES
from trimtab.tui.screens.dashboard import GENERAL_KEYS, PANES, Dashboard, pane_class
from trimtab.tui.screens.pane import ListPane, Pane
from trimtab.tui.screens.tabs import TabbedPane

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs/reference").glob("*.md"))
BLOCK = re.compile(r"(?s)<!-- generated: ([\w-]+) -->\n.*?<!-- end -->")
SHARED_BY = 4  # an option that this many commands take is explained once

SETTINGS = {
    "soft_limits": "The recommended sizes, such as `{memory: 1800, user: 900}`. Unset, they are 2,000 and 1,000 at Hermes's hard caps of 2,200 and 1,375, and scale with those. None exceeds its hard cap",
    "trigger_percent": "The share of the recommended size at which it is time to trim",
    "retention_days": "How long [old versions and routine changes](changes.md#retention) are kept",
    "retention_megabytes": "The room for those old copies",
    "evidence": "`warn` or `block`: what happens when a change [makes skill picking worse](skills.md#evidence)",
    "cases": "Requests for `skills try`, each `{request: back up the shop, skill: postgres-backup}`",
    "model.name": "litellm's `provider/model`, or any name with a `base_url`",
    "model.base_url": "The address of an OpenAI-style server",
    "model.key_env": "The variable that holds the key. Unset, it is `PROVIDER_API_KEY`, or no key with a `base_url`",
    "model.command": "A [program](model.md#a-command) to use instead, as a string or a list",
    "model.enabled": "Commands and scheduled jobs use the model without `--model`",
    "model.token_budget": "Tokens for one command or job",
    "model.answer_tokens": "Tokens for one answer, including the model's reasoning",
    "model.timeout_seconds": "Unset, it is 300, or 600 for a command or an address on this machine",
    "review.enabled": "Whether reviews are [scheduled](watch.md#scheduled-jobs). Unset, only if the host runs none itself",
    "review.turns": "A review is due after this many turns",
    "review.tool_calls": "It is also due after this many tool calls",
    "review.cooldown_minutes": "The least time between reviews",
    "review.flush_turns": "A conversation that ends with this many unread turns gets a last review",
    "review.ended_minutes": "A conversation has ended after this much silence, or when the host or the hook says so",
    "review.steps": "The most steps that a model gets in a review",
    "watch.curator_hours": "The time between curator passes. Unset, it is Hermes's `curator.interval_hours` (168)",
    "watch.idle_hours": "How long the agent must be idle before a curator pass",
    "watch.audit_hours": "The time between audits",
    "watch.consolidate": "A curator pass also proposes merges and, with a model, patches",
    "watch.pre_approved": "What jobs [apply without asking](watch.md#pre-approval). Any of "
    + ", ".join(f"`{kind}`" for kind in PRE_APPROVABLE),
    "discord.webhook_env": "The variable that holds the webhook's address",
    "discord.channel": "A channel's id, to post as a bot instead",
    "discord.thread": "A thread's id, for a webhook",
    "discord.token_env": "The variable that holds the bot's token",
    "discord.api_url": "The address of Discord's API",
    "discord.runs": "Post the agent's runs as well as reviews and alerts",
    "ageing.stale_after_days": "Idle days until a skill is stale, [on hosts other than Hermes](hosts.md#ageing-on-other-hosts)",
    "ageing.archive_after_days": "Idle days until it is archived there",
    "policies.sandbox_scripts": "The hook [refuses skills' scripts](security.md#the-script-policy) outside a sandbox",
    "policies.keep_skill_versions": "A change [waits](changes.md#deferred-changes) while a live conversation has its skill loaded",
    "policies.longest_wait_hours": "The longest that it waits",
}


def commands(command=None, path="trimtab"):
    command = command or typer.main.get_command(app_for([]))
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from commands(inner, f"{path} {name}")


def examples(command):
    return re.findall(r"Example: trimtab (.*)", command.help)


def defaults(record=None, prefix=""):
    """Yield each setting's dotted name, with its default."""
    for name, value in msgspec.structs.asdict(record or Settings()).items():
        if isinstance(value, msgspec.Struct):
            yield from defaults(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _table(headings, rows):
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in [headings, *rows])
    heading, *body = (f"| {' | '.join(row)} |" for row in cells)
    return [heading, "|---" * len(headings) + "|", *body]


def _options(command):
    for option in command.params:
        if option.param_type_name == "option" and not option.hidden:
            names = [next(name for name in option.opts if name.startswith("--")), *option.secondary_opts]
            value = "|".join(map(str, getattr(option.type, "choices", ()))) or option.metavar or ""
            yield f"`{' / '.join(names)} {value}".strip() + "`", option.help or ""


def _shared_options():
    uses = Counter(option for _, command in commands() for option in _options(command))
    return [option for option, count in uses.items() if count >= SHARED_BY]


def _command_table():
    shared, rows = _shared_options(), []
    for path, command in commands():
        if options := list(_options(command)):
            arguments = [param.metavar for param in command.params if param.param_type_name == "argument"]
            own = [f"{name} {does}".strip() for name, does in options if (name, does) not in shared]
            common = " ".join(name for name, does in options if (name, does) in shared and name != "`--json`")
            usage = " ".join([path.removeprefix("trimtab "), *arguments])
            rows.append(
                [f"`{usage}`", command.help.partition("Example:")[0], "<br>".join(filter(None, [*own, common]))]
            )
    return _table(["Command", "What it does", "Options"], rows)


def _keys(owner):
    shown = (one for one in owner.BINDINGS if not one.key.isdigit())
    return [(" ".join(map(format_key, one.key.split(","))), one.tooltip or one.description) for one in shown]


def _screens(kind=Pane):
    for inner in kind.__subclasses__():
        if "TITLE" in vars(inner) and "BINDINGS" in vars(inner):
            yield inner
        yield from _screens(inner)


def _key_table():
    panes = list(map(pane_class, PANES))
    order = [kind for pane in panes for kind in (pane, *getattr(pane, "LISTS", ()))]
    screens = sorted(_screens(), key=order.index)
    holders = {inner: pane.TITLE for pane in panes for inner in getattr(pane, "LISTS", ())}
    tables = {"Anywhere": [*GENERAL_KEYS, *_keys(Dashboard)], "In a list": [*_keys(ListPane), *_keys(TabbedPane)]}
    tables |= {kind.TITLE if kind in panes else f"{holders[kind]}: {kind.TITLE}": _keys(kind) for kind in screens}
    lines = ["| Where | Key | Action |", "|---|---|---|"]
    for where, keys in tables.items():
        lines += [f"| {where * (n == 0)} | `{key}` | {action} |" for n, (key, action) in enumerate(keys)]
    return lines


def _setting_table():
    rows = ([f"`{name}`", f"`{msgspec.json.encode(value).decode()}`", SETTINGS[name]] for name, value in defaults())
    return _table(["Setting", "Default", "Meaning"], rows)


def _scanner_table():
    rows = []
    for family, rules in FAMILIES.items():
        distinct = dict.fromkeys((f"`{rule.name}`", rule.severity, rule.message) for rule in rules)
        rows += [[family if n == 0 else "", *row] for n, row in enumerate(distinct)]
    return _table(["Family", "Rule", "Severity", "The text…"], rows)


def _record_table(union):
    rows = []
    for record in get_args(union):
        fields = ", ".join(field.name + ("" if field.required else "?") for field in msgspec.structs.fields(record))
        rows.append([f"`{record.__struct_config__.tag}`", f"`{fields}`", record.__doc__ or ""])
    return _table(["`type`", "Fields", "Notes"], rows)


TABLES = {
    "commands": _command_table,
    "shared-options": lambda: _table(["Option", "Meaning"], _shared_options()),
    "keys": _key_table,
    "settings": _setting_table,
    "scanner-rules": _scanner_table,
    "save-gate": lambda: _table(["Answer", "Why"], ([f"`{rule.home}`", rule.reason] for rule in QUESTIONS)),
    "advice": lambda: _table(["Advice", "Meaning"], ([f"`{rule.name}`", rule.message] for rule in PORTABILITY_RULES)),
    "programs": lambda: _table(["Command", "Caution"], ([f"`{known.command}`", known.caution] for known in PROGRAMS)),
    "intents": lambda: _record_table(Intent),
    "steps": lambda: _record_table(Step),
}


def refreshed(text):
    """Return a page's text with each of its tables generated anew."""

    def block(match):
        return "\n".join([f"<!-- generated: {match[1]} -->", "", *TABLES[match[1]](), "", "<!-- end -->"])

    return BLOCK.sub(block, text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(refreshed(page.read_text()))
