"""The `methquant` command: logging, and failures as one line with an exit code."""

import functools
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence

import click

from methquant.cli.framework.click_adapter import LazyGroup
from methquant.cli.framework.resource_limits import has_memory_limit, is_exhausted, run_supervised
from methquant.core.errors import InputError, OptionError, is_transient_error
from methquant.version import __version__

# TEMPORARY_FAILURE is EX_TEMPFAIL of sysexits.h; the Nextflow pipelines retry it.
BAD_INPUT, MISUSE, TEMPORARY_FAILURE, INTERRUPTED = 1, 2, 75, 130
_EXHAUSTED = "out of memory or threads; allow more, or lower --threads"


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="methquant %(version)s")
def methquant() -> None:
    """Absolute DNA methylation levels from indirect assays.

    Start with `methquant qsea run` or `methquant oxbs run`; the other commands are their stages.
    """


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


def run_command(arguments: Sequence[str]) -> int:
    """Run one command in this process, and return its exit code."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.getLogger("methquant").addHandler(handler)
    try:
        methquant.main(list(arguments), prog_name="methquant", standalone_mode=False, obj=arguments)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return MISUSE
    except click.ClickException as error:
        return _report_error(error.format_message(), MISUSE)
    except InputError as error:
        return _report_error(str(error), MISUSE if isinstance(error, OptionError) else BAD_INPUT)
    except click.Abort:
        return _report_error("interrupted", INTERRUPTED)
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            return _report_error(
                message, TEMPORARY_FAILURE if is_transient_error(error) else BAD_INPUT
            )
        if is_transient_error(error) or is_exhausted():
            return _report_error(_EXHAUSTED, TEMPORARY_FAILURE)
        if isinstance(error, OSError):
            return _report_error(str(error), BAD_INPUT)
        raise
    finally:
        logging.getLogger("methquant").removeHandler(handler)
    return 0


def _report_error(message: str, code: int) -> int:
    click.echo("Error: " + " ".join(message.splitlines()), err=True)
    return code


def main() -> None:
    # The worker threads use every core; a BLAS pool would oversubscribe them.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signal.signal(signal.SIGTERM, _handle_termination)
    # Importing numba and pandas makes many objects and no garbage; sweeping them costs 0.3 s.
    gc.set_threshold(200_000)
    # By default, a thread that returns from NumPy waits up to 5 ms for one that runs Python code.
    sys.setswitchinterval(2e-4)
    command = functools.partial(run_command, sys.argv[1:])
    code = run_supervised(command) if has_memory_limit() else command()
    if code is None:
        code = _report_error(
            f"crashed under a memory limit, probably {_EXHAUSTED}", TEMPORARY_FAILURE
        )
    gc.freeze()
    if code in (INTERRUPTED, TEMPORARY_FAILURE):
        os._exit(code)  # Do not join the worker threads.
    sys.exit(code)


def _handle_termination(number: int, _frame: object) -> None:
    """Unwind the stack to delete partial files, and exit with 128 + the signal `number`."""
    sys.exit(128 + number)
