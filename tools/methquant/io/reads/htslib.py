"""SAM and CRAM as a stream of BAM, so that one parser serves all three formats.

htslib runs in a child process: pysam's samtools holds the GIL and keeps global state, and a
corrupt file that crashes it must not end the whole run.
"""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from methquant.core.errors import InputError
from methquant.core.parallel import get_thread_count

# FLAG, RNAME, POS, MAPQ, CIGAR, RNEXT, PNEXT and TLEN. Without SEQ, CRAM needs no reference.
_POSITION_FIELDS = 0x2 | 0x4 | 0x8 | 0x10 | 0x20 | 0x40 | 0x80 | 0x100

_VIEW_SCRIPT = """
import sys, pysam
try:
    pysam.view(*sys.argv[1:], catch_stdout=False)
except pysam.SamtoolsError as error:
    sys.exit(error.value.partition("stderr=")[2])
"""

type ReferenceWriter = Callable[[Path], None]


@contextmanager
def stream_as_bam(
    path: Path,
    *,
    header_only: bool = False,
    positions_only: bool = False,
    write_reference: ReferenceWriter | None = None,
) -> Iterator[io.BufferedIOBase]:
    """Decode `path` to uncompressed BAM.

    CRAM needs either `positions_only`, which omits names, bases and tags, or `write_reference`,
    which writes an indexed FASTA file to the path that it is given.
    """
    arguments = ["-u", "--no-PG", "-o", "/dev/stdout", "-@", str(get_thread_count() - 1)]
    format_options = []
    if header_only:
        arguments.append("-H")
    if positions_only:
        format_options += [f"required_fields={_POSITION_FIELDS}", "decode_md=0"]
    with (
        tempfile.TemporaryDirectory() as directory,
        path.open("rb") as source,  # By descriptor, since htslib takes some names for URLs.
        tempfile.TemporaryFile() as stderr,
    ):
        if write_reference is not None:
            write_reference(reference := Path(directory, "reference.fa"))
            arguments += ["-T", str(reference)]
            format_options += ["ignore_md5=1", "decode_md=0"]  # `write_reference` checks the MD5.
        for option in format_options:
            arguments += ["--input-fmt-option", option]
        # With these pointing at an empty directory, htslib looks for no reference online.
        offline = dict.fromkeys(("REF_PATH", "REF_CACHE"), f"{directory}/%s")
        environment = os.environ | offline | {"TMPDIR": directory}
        command = [sys.executable, "-P", "-c", _VIEW_SCRIPT, *arguments, "-"]
        with subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, stderr=stderr, env=environment
        ) as child:
            assert isinstance(child.stdout, io.BufferedIOBase)
            try:
                yield child.stdout
                child.stdout.read()
            except InputError:
                if child.stdout.read(1) or not child.wait():  # Otherwise htslib has the cause.
                    child.kill()
                    raise
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            stderr.seek(0)
            cause = stderr.read(300).decode(errors="replace").split("\n")[0]
            raise InputError(
                f"{path} cannot be decoded ({cause or 'htslib crashed'}); check that it is "
                "complete, with its header"
            )
