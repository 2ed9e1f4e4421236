"""Runs a methquant command inside the image, and prints what it had to compile."""

import sys

compiled = []


def record_source(event, arguments):
    if event == "compile" and str(arguments[1]).endswith(".py"):
        compiled.append(arguments[1])


def main():
    sys.addaudithook(record_source)
    from numba.core import event

    from methquant.cli.main import run_command

    with event.install_recorder("numba:compile") as recorder:
        code = run_command(sys.argv[1:])
    compiled.extend(repr(entry.data["dispatcher"]) for _, entry in recorder.buffer)
    print("compiled:", sorted(set(compiled)))
    sys.exit(code)


if __name__ == "__main__":
    main()
