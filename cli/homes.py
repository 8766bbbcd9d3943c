"""`trimtab homes`."""

from trimtab.cli import json_output
from trimtab.cli.output import emit, show_table, tell
from trimtab.cli.session import Session, command
from trimtab.core.homes import HomeSummary, known_homes, summarise_homes
from trimtab.render.homes import cells, options


@command()
def homes(session: Session) -> None:
    """List every profile, agent and project, the worst first. It writes nothing.

    With --home or --host, only those.

    Example: trimtab --host claude-code homes
    """
    given = session.options
    found = summarise_homes(session.demos.homes() if given.demo else known_homes(given.host, given.home))
    if session.as_json:
        emit(list(map(_document, found)))
        return
    headers = ("", "Host", "Profile", ">Full", ">Skills", ">Shared", "Needs you*")
    show_table(headers, map(cells, found), "No home was found. Give one with --home DIR, or look around with --demo.")
    for home in found:
        for problem in home.problems[1:]:  # the first is in the table
            tell(
                f"Warning: {home.known.address.host} · {home.known.address.profile}: {problem.path}: {problem.message}"
            )
    if found and not given.demo:
        tell("Open one with `trimtab --host HOST --profile PROFILE`, or with H in the dashboard.")


def _document(home: HomeSummary) -> json_output.Document:
    address = home.known.address
    return json_output.fields(address, "host", "profile") | {
        "home": str(address.home),
        "options": options(home),
        "memory": list(map(json_output.memory_file, home.memory)),
        **json_output.fields(home, "skills", "shared", "problems"),
        "inbox": home.waiting,
        "attention": [json_output.fields(need, "urgent", "text") for need in home.needs],
    }
