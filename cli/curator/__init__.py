"""`trimtab curator …`, with the verbs and flags of `hermes curator`."""

import typer

from trimtab.cli.curator import lifecycle, passes, repairs, reports

app = typer.Typer(help="Age, pin, archive and restore skills.", no_args_is_help=True)

for command in (
    reports.status,
    passes.run,
    passes.pause,
    passes.resume,
    lifecycle.pin,
    lifecycle.unpin,
    lifecycle.adopt,
    lifecycle.archive,
    lifecycle.restore,
    lifecycle.prune,
    passes.rollback,
    reports.usage,
    reports.list_archived,
    reports.list_unmanaged,
    repairs.repair,
    repairs.audit,
    repairs.recover,
):
    app.command()(command)
for name in passes.ELSEWHERE:
    app.command(name, hidden=True, context_settings={"ignore_unknown_options": True, "allow_extra_args": True})(
        passes.elsewhere
    )
