"""Writes into the user's output folder without harming what an earlier run left there."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp

from kwsemu.errors import InputError, SetupError

_STAGING = ".partial-"
_LEAST_FREE_BYTES = 1 << 20  # a writer that fails may remove its file


@contextmanager
def staged_output(folder: Path, outdated: Sequence[str] = ()) -> Iterator[Path]:
    """Gives a scratch folder, whose files replace their namesakes only once they are all written.

    Files that match `outdated` are removed then, since they would pass for part of the new output.
    """
    with ExitStack() as cleanup:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with _locked(folder):
                _remove_abandoned(folder)
                staging = Path(mkdtemp(prefix=_STAGING, dir=folder))
                cleanup.enter_context(_locked(staging))
                cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from error
        try:
            yield staging
            with _locked(folder):
                try:
                    _publish(staging, folder, outdated)
                except KeyboardInterrupt:
                    _publish(staging, folder, ())  # the rest, or two outputs would be mixed
                    raise
        except (OSError, RuntimeError) as error:
            # numpy and libsndfile report a short write without its cause.
            if shutil.disk_usage(staging).free < _LEAST_FREE_BYTES:
                cause = os.strerror(errno.ENOSPC)
            elif not isinstance(error, OSError):
                raise
            elif error.errno == errno.ENOSPC:
                cause = f"{error.strerror} (scratch files go to {gettempdir()}, or TMPDIR)"
            else:
                cause = error.strerror or str(error)
            raise SetupError(f"{cause}, so nothing was written to {folder}") from error


def write_whole(path: Path, content: bytes) -> None:
    with staged_output(path.parent) as staging:
        (staging / path.name).write_bytes(content)


def _publish(staging: Path, folder: Path, outdated: Sequence[str]) -> None:
    for path in [path for pattern in outdated for path in folder.glob(pattern)]:
        path.unlink()
    for path in sorted(staging.iterdir(), key=lambda path: path.suffix == ".json"):
        if path.is_dir():
            shutil.rmtree(folder / path.name, ignore_errors=True)
        path.replace(folder / path.name)


def _remove_abandoned(folder: Path) -> None:
    """Those of runs that were killed, which hold no lock."""
    for staging in folder.glob(f"{_STAGING}*"):
        with suppress(OSError), _locked(staging, fcntl.LOCK_NB):
            shutil.rmtree(staging)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
