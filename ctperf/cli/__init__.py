"""The `ctperf` command. Each subcommand is the function `command` of the module of its name.

Status 1 is a finding, but Python, Typer and Rich all use it for their own failures. So `main`
handles every exception itself, and this module imports nothing that could be missing.
"""

import atexit
import gc
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Annotated

from .. import __version__
from . import _failures, _streams

if TYPE_CHECKING:
    import typer

EXIT_BAD_INPUT = 2

_EXIT_FINDING = 1
_EXIT_INTERRUPTED = 130
# Lifted code and proofs are many small objects that live long. Python would search them for
# cycles after every 700 new ones.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    """Run a subcommand. Any failure is one line on standard error, and status 2."""
    if gc.get_threshold()[0]:  # 0 turns the collector off
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # A last search, as Python exits, could take seconds.
    with _streams.guarded() as losses:
        try:
            status = _run(sys.argv[1:])
        except BaseException as error:  # SystemExit too, which a user's module may raise
            _failures.complain(error)
            status = _EXIT_INTERRUPTED if isinstance(error, KeyboardInterrupt) else EXIT_BAD_INPUT
            if _failures.rescue and _failures.rescue(error):
                status = _EXIT_FINDING
        finally:
            _failures.rescue = None
        if loss := losses():
            _failures.complain(loss)
            status = status if status == _EXIT_FINDING else EXIT_BAD_INPUT
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    import typer

    command = typer.main.get_command(_application())
    try:
        with command.make_context("ctperf", arguments) as context:
            command.invoke(context)
    except typer.Exit as ending:
        return ending.exit_code
    return 0


def _application() -> "typer.Typer":
    import typer

    app = typer.Typer(
        help="Explore limb strategies, check arithmetic and audit code for timing leaks.",
        add_completion=False,
        rich_markup_mode=None,
    )

    @app.callback(invoke_without_command=True)
    def before_a_command(
        context: typer.Context,
        version: Annotated[
            bool, typer.Option("--version", help="Show the version and exit.")
        ] = False,
    ) -> None:
        if version:
            print(f"ctperf {__version__}")
            raise typer.Exit
        if context.invoked_subcommand is None:
            print(context.get_help(), file=sys.stderr)
            raise typer.Exit(EXIT_BAD_INPUT)

    for module in iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name)(import_module(f".{module.name}", __name__).command)
    return app
