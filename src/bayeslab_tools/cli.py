"""The ``bayeslab`` command.

Each command imports what it needs when it is called, so that ``bayeslab --help`` is instant.
"""

import io
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .files import handling_stop_signals


class PlainErrors(TyperGroup):
    """Reports bad input or an unusable file as a message, without a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError) as error:
            message = str(error)
            if isinstance(error, OSError) and error.filename and error.strerror:
                message = f"{error.strerror}: {error.filename}"
            typer.echo(f"Error: {message}", err=True)
            raise typer.Exit(2) from None


@contextmanager
def if_stopped(message: str) -> Iterator[None]:
    """On Ctrl-C, let the command tidy up, and then say how things stand."""

    def stop(*_: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # or a second Ctrl-C would cut tidying short
        raise KeyboardInterrupt

    with handling_stop_signals(stop):
        try:
            yield
        except KeyboardInterrupt:
            typer.echo(f"Stopped. {message}", err=True)
            raise typer.Exit(130) from None


# Plain help, because importing rich would take longer than everything else together.
app = typer.Typer(
    cls=PlainErrors,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"bayeslab {version('bayeslab')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version and stop.")
    ] = False,
) -> None:
    """A hands-on course in Bayesian inference in which every answer is checked."""
    # Redirected output on Windows has no λ. Escape such a letter, as stderr does, and carry on.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to work in.")],
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Write the solved notebooks instead.")
    ] = False,
    install_from: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Add a first cell that installs bayeslab from this site."),
    ] = None,
) -> None:
    """Write your own copy of the course. No file is ever overwritten."""
    from . import copies

    written, kept = copies.init(folder, solutions, install_from)
    kind = "solved notebook" if solutions else "notebook"
    typer.echo(f"Wrote {len(written)} {kind}{'s' * (len(written) != 1)} to {folder}.")
    if kept:
        typer.echo(
            f"Left the {len(kept)} already there untouched. For a new copy of one, rename yours "
            "and run this again, or name another folder."
        )
    # Double quotes, which every shell understands, if the name has a space or the like.
    place = str(folder) if re.fullmatch(r"[\w./\\:-]+", str(folder)) else f'"{folder}"'
    typer.echo(f"To begin, run this and open 00_start_here: jupyter lab {place}")


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The exercise's, such as week6.")],
) -> None:
    """Write a small exercise here, to turn into your own. No file is ever overwritten."""
    from .starter import write_exercise

    notebook, script, key = write_exercise(name)
    typer.echo(
        f"Wrote {notebook}, the same notebook as text in {script}, and its key, {key}.\n"
        f"Edit it with:     jupyter lab {notebook}\n"
        f"Hand it out with: bayeslab handout roster.csv {notebook} --out class"
    )


@app.command()
def run(
    notebooks: Annotated[
        list[str], typer.Argument(metavar="NOTEBOOK...", help="Paths, or course notebooks' names.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the notebooks and results.csv.")],
    parameters: Annotated[
        list[str] | None,
        typer.Option("--parameter", "-p", metavar="NAME=VALUES", help="As seed=1..20 or n=10,100."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Runs at a time.  [default: one a core]")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Seconds allowed for each run.")] = 600,
    html: Annotated[bool, typer.Option("--html", help="Also write each run as a page.")] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
    ] = None,
) -> None:
    """Run notebooks with every combination of some parameters."""
    with if_stopped("Run the same command again to finish."):
        from .batch import sweep

        runs = sweep(notebooks, parameters or [], out, jobs, timeout, html, scheduler)
    good = sum(each.outcome.ok for each in runs)
    typer.echo(f"{good:,} of {len(runs):,} runs ok. The results are in {out / 'results.csv'}.")
    raise typer.Exit(0 if good == len(runs) else 1)


@app.command()
def handout(
    roster: Annotated[
        Path, typer.Argument(metavar="ROSTER", help="A platform's export, or a table of ids.")
    ],
    notebook: Annotated[
        str, typer.Argument(metavar="NOTEBOOK", help="An exercise's or a lab's name, or a path.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for this class.")],
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Write solved, executed copies instead.")
    ] = False,
    n: Annotated[
        int | None,
        typer.Option("--n", help="The size of each data set.  [default: the notebook's]"),
    ] = None,
    secret: Annotated[
        str | None, typer.Option(help="Reproduce the class that has this secret in its key file.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The roster's, such as cp1252.  [default: UTF-8]")
    ] = None,
    id_column: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help="The roster's column of ids.  [default: id]"),
    ] = None,
    sealed: Annotated[
        bool, typer.Option("--sealed", help="Checks record answers, and give no verdicts.")
    ] = False,
    one_file: Annotated[
        bool, typer.Option("--one-file", help="One notebook, in which each student types their id.")
    ] = False,
    install_from: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Add a first cell that installs bayeslab from this site."),
    ] = None,
) -> None:
    """Write a copy with its own data for each student, and a key."""
    # The work is shared among processes, whose threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    state = "Run the same command again to finish." if solutions else "Nothing was written."
    with if_stopped(state):
        from . import classroom

        issued = classroom.handout(
            roster,
            notebook,
            out,
            solutions,
            n,
            secret,
            encoding,
            id_column,
            sealed,
            one_file,
            install_from,
        )
    typer.echo(issued.summary())
    raise typer.Exit(1 if issued.failures else 0)


@app.command()
def mark(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that handout wrote.")],
    submissions: Annotated[
        Path, typer.Argument(metavar="SUBMISSIONS", help="The platform's zip, or a folder.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file for the marks.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier marks and feedback.")
    ] = False,
    follow_through: Annotated[
        bool, typer.Option("--follow-through", help="A named mistake costs only its first part.")
    ] = False,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A newer export from Canvas or Moodle.")
    ] = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The Canvas assignment to upload to.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of the sheets that you edit.  [default: UTF-8]")
    ] = None,
) -> None:
    """Mark a class's notebooks, without running any of their code."""
    with if_stopped("Nothing was written."):
        from . import classroom

        report = classroom.mark(
            folder, submissions, out, overwrite, follow_through, roster, assignment, encoding
        )
    typer.echo(report.summary())


@app.command()
def report(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV or xlsx file.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The name in the column's header.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page, such as report.html.")],
    unit: Annotated[str | None, typer.Option(help="Written after each value, such as kg.")] = None,
    drop_empty: Annotated[
        bool, typer.Option("--drop-empty", help="Leave out the rows whose cell is empty.")
    ] = False,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, '.' or ','.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252.  [default: UTF-8]")] = None,
    kind: Annotated[
        str | None, typer.Option(help="yes/no, counts, amounts or measurements.")
    ] = None,
    models: Annotated[
        str | None, typer.Option(help="Such as gamma,log-normal.  [default: all that suit]")
    ] = None,
    prior_low: Annotated[
        float | None, typer.Option(help="You were 95% sure that the average is above this...")
    ] = None,
    prior_high: Annotated[float | None, typer.Option(help="...and below this.")] = None,
    prior_sd: Annotated[
        float | None, typer.Option(help="Your guess at the standard deviation.")
    ] = None,
    level: Annotated[float, typer.Option(help="The probability that each interval holds.")] = 0.95,
    threshold: Annotated[
        float | None, typer.Option(help="Give the probability of exceeding this.")
    ] = None,
    cost_over: Annotated[
        float | None, typer.Option(help="The cost of each unit by which a plan is too high.")
    ] = None,
    cost_under: Annotated[
        float | None, typer.Option(help="And too low. Give one cost, and the other is 1.")
    ] = None,
) -> None:
    """Write a report on one column of a file, as a page to send."""
    reading = dict(drop_empty=drop_empty, decimal=decimal, sheet=sheet, encoding=encoding)
    beliefs = dict(prior_low=prior_low, prior_high=prior_high, prior_sd=prior_sd)
    asked = dict(level=level, threshold=threshold, cost_over=cost_over, cost_under=cost_under)
    settings = dict(kind=kind, models=models, unit=unit, **beliefs, **asked)
    with if_stopped("Nothing was written."):
        from .page import write_report

        advice = write_report(path, column, out, reading, settings)
    typer.echo(f"Wrote {out}.\n{advice}".strip())
