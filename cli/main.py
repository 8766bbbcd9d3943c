"""The `trimtab` command. It loads little, since the agent waits for `trimtab hook`."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(1_000_000)  # a large home is many small records, and no cycles
    atexit.register(gc.freeze)  # nothing needs collecting on the way out
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed, and the next file to be opened would take its number
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron and containers often have no locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if "hook" in arguments:
        from trimtab.cli.hook import answer_if_called

        answer_if_called(arguments)
    try:
        from trimtab.cli.app import run

        run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
