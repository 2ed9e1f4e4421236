import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from methquant.cli.main import run_command
from methquant.core.parallel import set_threads

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """Real data and the R packages' results, which are not ours to ship."""
    directory = Path(os.environ.get("METHQUANT_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not directory.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"no reference data in {directory}; set METHQUANT_REFERENCE_DATA")
    return directory.resolve()


def build_arguments(command, options):
    arguments = command.split()
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        for item in value if isinstance(value, list | tuple) else [value]:
            if item is not None and item is not False:
                arguments += [flag] if item is True else [flag, str(item)]
    return arguments


@pytest.fixture(scope="session")
def cli():
    """Run a command that must succeed: `cli("qsea dmr", counts=path, published=True)`."""

    def run(command, **options):
        assert run_command(build_arguments(command, options)) == 0

    return run


@pytest.fixture
def run_failing_command(capsys):
    """Run a command that must fail with one line, and return that line."""

    def run(command, **options):
        capsys.readouterr()
        assert run_command(build_arguments(command, options)) in (1, 2)
        last_line = capsys.readouterr().err.splitlines()[-1]
        assert last_line.startswith("Error: ")
        return last_line

    return run


@pytest.fixture(autouse=True)
def _all_threads():
    yield
    set_threads(0)


@pytest.fixture(scope="session")
def small_study(cli, tmp_path_factory):
    """A directory with a simulated 3 + 3 enrichment study. Tests must leave it as it is."""
    directory = tmp_path_factory.mktemp("small_study")
    sizes = {"genome_size": 2_000_000, "fragments": 30_000, "input_fragments": 15_000}
    cli("simulate qsea", outdir=directory, seed=4, no_bases=True, **sizes)
    return directory
