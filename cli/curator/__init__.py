"""`trimtab curator …`, with the verbs and flags of `hermes curator`."""

import typer

from trimtab.cli.curator import keeping, mending, passes, reports

app = typer.Typer(help="Age, pin, archive and restore skills.", no_args_is_help=True)

for command in (
    reports.status,
    passes.run,
    passes.pause,
    passes.resume,
    keeping.pin,
    keeping.unpin,
    keeping.adopt,
    keeping.archive,
    keeping.restore,
    keeping.prune,
    passes.rollback,
    reports.usage,
    reports.list_archived,
    reports.list_unmanaged,
    mending.repair,
    mending.audit,
    mending.recover,
):
    app.command()(command)
for name in passes.ELSEWHERE:
    app.command(name, hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True})(
        passes.elsewhere
    )
