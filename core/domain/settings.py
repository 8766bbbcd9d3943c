"""Trimtab's own settings, as they are written in its config.yaml."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from trimtab.core.domain.memory import Budget, Target

PRE_APPROVABLE = ("mark stale", "reactivate", "archive", "duplicate")
Count = Annotated[int, Meta(gt=0)]
Span = Annotated[float, Meta(ge=0, le=1_000_000)]


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    """A request, and the skill that it should lead to."""

    request: str
    skill: str


class ModelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""  # without one, the host's own model is used
    base_url: str = ""
    key_env: str = ""
    command: str | tuple[str | int | float, ...] = ""  # a program that reads a prompt and prints an answer
    enabled: bool = False  # use it without being asked each time
    token_budget: Count = 100_000  # for one command or job
    answer_tokens: Count = 16_000  # a model's reasoning counts towards it
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None  # None: by where the model is


class ReviewSettings(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool | None = None  # None: only where the host runs no review of its own
    turns: Count = 10
    tool_calls: Count = 10
    cooldown_minutes: Span = 5
    flush_turns: Count = 6
    ended_minutes: Span = 30  # of silence, after which a conversation counts as ended
    steps: Annotated[int, Meta(gt=1, le=8)] = 8


class WatchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    curator_hours: Annotated[float, Meta(gt=0, le=1_000_000)] | None = None  # None: the host's interval
    idle_hours: Span = 2
    audit_hours: Annotated[float, Meta(gt=0, le=1_000_000)] = 24
    consolidate: bool = False
    pre_approved: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for unknown in self.kinds.difference(PRE_APPROVABLE):
            raise ValueError(f"`pre_approved` cannot have {unknown!r}, only {', '.join(PRE_APPROVABLE)}")

    @property
    def kinds(self) -> set[str]:
        return {kind.strip().lower().replace("_", " ").replace("-", " ") for kind in self.pre_approved}


class AgeingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """For a host with no curator of its own."""

    stale_after_days: Annotated[int, Meta(gt=0, le=100_000)] = 30
    archive_after_days: Annotated[int, Meta(gt=0, le=100_000)] = 90


class DiscordSettings(Struct, frozen=True, forbid_unknown_fields=True):
    webhook_env: str = "TRIMTAB_DISCORD_WEBHOOK"
    channel: Count | None = None  # for a bot
    thread: Count | None = None  # for a webhook
    token_env: str = "DISCORD_BOT_TOKEN"
    api_url: str = "https://discord.com/api/v10"
    runs: bool = True


class PolicySettings(Struct, frozen=True, forbid_unknown_fields=True):
    sandbox_scripts: bool = False  # the hook refuses the scripts of the agent's own skills outside a sandbox
    keep_skill_versions: bool = False  # a change waits while a live conversation has its skill loaded
    longest_wait_hours: Annotated[float, Meta(gt=0, le=100_000)] = 24

    def deadline(self, approved: datetime) -> datetime:
        return approved + timedelta(hours=self.longest_wait_hours)


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    soft_limits: dict[Target, Count] = {}
    trigger_percent: Annotated[int, Meta(gt=0, le=100)] = 80
    retention_days: Annotated[int, Meta(ge=0, le=100_000)] = 180
    retention_megabytes: Annotated[int, Meta(ge=0)] = 200
    evidence: Literal["warn", "block"] | None = None  # None: only the changes that tune the index are blocked
    cases: tuple[Case, ...] = ()
    model: ModelSettings = ModelSettings()
    review: ReviewSettings = ReviewSettings()
    watch: WatchSettings = WatchSettings()
    discord: DiscordSettings = DiscordSettings()
    ageing: AgeingSettings = AgeingSettings()
    policies: PolicySettings = PolicySettings()

    def budget(self, target: Target, limit: int, limit_source: str, usual_soft_limit: int) -> Budget:
        soft_limit = min(self.soft_limits.get(target, usual_soft_limit), limit)
        return Budget(limit, limit_source, soft_limit, soft_limit * self.trigger_percent // 100)
