"""The user's cache: folders that appear whole or not at all."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from kwsemu.errors import SetupError

_SEAL = ".fingerprint"
_MOST_HASHED_BYTES = 8 << 20
_KEPT_S = 30 * 24 * 3600


def cache_root() -> Path:
    return Path(os.environ.get("KWSEMU_CACHE") or user_cache_path("kwsemu")).absolute()


def digest(*parts: bytes | str) -> str:
    """A hash of the parts that also depends on where they are divided."""
    hashes = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def entry_path(kind: str, key: str) -> Path:
    return cache_root() / kind / key[:24]


def cached(kind: str, key: str, fill: Callable[[Path], None]) -> Path:
    """Return the entry's folder. If it is missing or damaged, one process fills it while any others wait."""
    entry = entry_path(kind, key)
    if _is_whole(entry):
        with suppress(OSError):  # a cache that is full of what is needed may be read-only
            os.utime(entry)
        return entry
    from filelock import FileLock  # slow to import, and Renode's start waits for this module

    staging = entry.with_name(f"{entry.name}.partial")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_name(f"{entry.name}.lock")):
            if not _is_whole(entry):
                for leftover in (staging, entry):
                    shutil.rmtree(leftover, ignore_errors=True)
                staging.mkdir()
                try:
                    fill(staging)
                    (staging / _SEAL).write_text(_fingerprint(staging))
                    staging.rename(entry)
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
        remove_unused(entry.parent)
    except OSError as error:
        raise SetupError(f"cannot fill the cache: {error}. KWSEMU_CACHE can name another folder") from error
    return entry


def remove_unused(folder: Path) -> None:
    """Or every build ever made would stay."""
    for path in folder.iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_S:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


@cache
def package_digest() -> str:
    """Of kwsemu's Python, for entries that any of it may shape."""
    return digest(*map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py"))))


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / _SEAL).read_bytes() == _fingerprint(entry).encode()
    except OSError:
        return False


def _fingerprint(entry: Path) -> str:
    """Of a large entry, only its files' names and sizes, since every run looks."""
    paths = sorted(
        f"{folder}/{name}" for folder, _, names in os.walk(entry) for name in names if name != _SEAL
    )
    sizes = [os.lstat(path).st_size for path in paths]
    names = "\n".join(path.removeprefix(str(entry)) for path in paths)
    is_small = sum(sizes) < _MOST_HASHED_BYTES
    return digest(os.fsencode(names), str(sizes), *(Path(path).read_bytes() for path in paths if is_small))
