"""Trimtab's own settings, as they are written in its config.yaml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from trimtab.core.domain.memory import Budget, Target


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    """A request, and the skill that it should lead to."""

    request: str
    skill: str


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    soft_limits: dict[Target, Annotated[int, Meta(gt=0)]] = {}
    trigger_percent: Annotated[int, Meta(gt=0, le=100)] = 80
    retention_days: Annotated[int, Meta(ge=0, le=100_000)] = 180
    retention_megabytes: Annotated[int, Meta(ge=0)] = 200
    evidence: Literal["warn", "block"] = "warn"
    cases: tuple[Case, ...] = ()

    def budget(self, target: Target, limit: int, limit_source: str, usual_soft_limit: int) -> Budget:
        soft_limit = min(self.soft_limits.get(target, usual_soft_limit), limit)
        return Budget(limit, limit_source, soft_limit, soft_limit * self.trigger_percent // 100)
