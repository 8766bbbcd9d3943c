"""What the agent has told the hook of its activity."""

from contextlib import suppress
from pathlib import Path

import msgspec

from trimtab.core.domain.conversations import Signal
from trimtab.core.text.files import read_bytes

SIGNALS = "activity.jsonl"


def read_signals(state: Path) -> list[Signal]:
    signals = []
    for line in (read_bytes(state / SIGNALS) or b"").splitlines():
        with suppress(ValueError):  # cut short, or being written
            signals.append(msgspec.json.decode(line, type=Signal))
    return [signal for signal in signals if signal.at.tzinfo]
