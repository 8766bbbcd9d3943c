"""Trimtab's own settings, as they are written in its config.yaml."""

from typing import Annotated

from msgspec import Meta, Struct

from trimtab.core.domain.memory import Budget, Target


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    soft_limits: dict[Target, Annotated[int, Meta(gt=0)]] = {}
    trigger_percent: Annotated[int, Meta(gt=0, le=100)] = 80

    def budget(self, target: Target, limit: int, limit_source: str, usual_soft_limit: int) -> Budget:
        soft_limit = min(self.soft_limits.get(target, usual_soft_limit), limit)
        return Budget(limit, limit_source, soft_limit, soft_limit * self.trigger_percent // 100)
