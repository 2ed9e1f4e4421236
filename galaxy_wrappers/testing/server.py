"""Run a command while a new Galaxy serves the suite on loopback, or serve until interrupted.

The command finds the server in GALAXY_URL and GALAXY_API_KEY. Run this with the Python of the
planemo environment; `rules.mk` shows how.
"""

import argparse
import os
import secrets
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from string import Template
from xml.etree import ElementTree

import requests
import yaml
from bioblend.galaxy import GalaxyInstance

SUITE = Path(__file__).resolve().parent.parent
USER = "biologist@example.org"
CONTAINER_TOOL = "methquant_oxbs_run"
START_TIMEOUT_SECONDS = 900


def write_config(home: Path, key: str, methquant_bin: Path, engine: str | None) -> Path:
    """Write Galaxy's configuration into `home`, and return its main file."""
    toolbox = ElementTree.Element("toolbox")
    ElementTree.SubElement(toolbox, "tool", file="data_source/upload.xml")
    section = ElementTree.SubElement(toolbox, "section", id="methquant", name="methquant")
    for tool in sorted(SUITE.glob("methquant_*.xml")):
        ElementTree.SubElement(section, "tool", file=str(tool))
    ElementTree.ElementTree(toolbox).write(home / "tool_conf.xml")
    (home / "tool_sheds_conf.xml").write_text("<tool_sheds/>")

    version = ElementTree.parse(SUITE / "macros.xml").findtext("token[@name='@TOOL_VERSION@']")
    package = home / "packages" / "methquant" / str(version)
    package.mkdir(parents=True)
    (package / "env.sh").write_text(f"export PATH={shlex.quote(str(methquant_bin))}:$PATH\n")

    template = Template((SUITE / "testing" / "galaxy.yml").read_text())
    config = yaml.safe_load(template.substitute(SUITE=SUITE, HOME=home, KEY=key))
    if engine:
        jobs = config["galaxy"]["job_config"]
        jobs["tools"] = [{"id": CONTAINER_TOOL, "environment": "container"}]
        container = jobs["execution"]["environments"]["container"]
        container["docker_cmd"] = engine
        # Jobs start in a cleaned environment.
        inherited_names = (name for name in os.environ if name.startswith("CONTAINERS_"))
        container["env"] = [{"name": name, "value": os.environ[name]} for name in inherited_names]
    (home / "galaxy.yml").write_text(yaml.safe_dump(config))
    return home / "galaxy.yml"


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until_ready(server: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(requests.RequestException):
            if requests.get(f"{url}/api/version", timeout=10).ok:
                return
        time.sleep(0.5)
    sys.exit(f"Galaxy did not start. Its log ends:\n{log.read_text()[-5000:]}")


@contextmanager
def start_galaxy(
    galaxy_bin: Path, methquant_bin: Path, log: Path, engine: str | None
) -> Iterator[dict[str, str]]:
    """Yield the variables by which clients find the server."""
    address, key = f"127.0.0.1:{find_free_port()}", secrets.token_hex()
    environment = os.environ | {
        "VIRTUAL_ENV": str(galaxy_bin.parent),
        "PATH": f"{galaxy_bin}{os.pathsep}{os.environ['PATH']}",
        "PYTHONDONTWRITEBYTECODE": "",  # Every upload imports Galaxy again.
    }
    log.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="methquant-galaxy-") as home, log.open("w") as output:
        config = write_config(Path(home), key, methquant_bin, engine)
        server = subprocess.Popen(
            [galaxy_bin / "galaxy-web", "-c", config, "-b", address, "--single-user", USER],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        try:
            url = f"http://{address}"
            wait_until_ready(server, url, log)
            users = GalaxyInstance(url, key).users
            user = (users.get_users() or [users.create_remote_user(USER)])[0]
            yield {"GALAXY_URL": url, "GALAXY_API_KEY": users.create_user_apikey(user["id"])}
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.wait(30)
            server.kill()
            server.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--galaxy-bin", type=Path, required=True)
    parser.add_argument("--methquant-bin", type=Path, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--engine", help=f"podman or docker, to run {CONTAINER_TOOL} in the image")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda received, _: sys.exit(128 + received))
    bin_directories = arguments.galaxy_bin.absolute(), arguments.methquant_bin.absolute()
    with start_galaxy(*bin_directories, arguments.log, arguments.engine) as client_environment:
        print(
            f"Galaxy is at {client_environment['GALAXY_URL']}; its log is {arguments.log}",
            flush=True,
        )
        if not arguments.command:
            workflows = GalaxyInstance(
                client_environment["GALAXY_URL"], client_environment["GALAXY_API_KEY"]
            ).workflows
            for path in SUITE.glob("workflows/*/*.ga"):
                workflows.import_workflow_from_local_path(str(path))
            signal.pause()
        return subprocess.call(arguments.command, env=os.environ | client_environment)


if __name__ == "__main__":
    sys.exit(main())
