"""Installs the pinned Renode and .NET runtime from conda-forge into the cache."""

import os
import platform
import shutil
import sys
from pathlib import Path

from kwsemu.errors import SetupError
from kwsemu.support.cache import cached, digest, entry_path

VERSION = "1.16.1"
COMMIT = "d66b0c2a"
DOTNET_VERSION = "10.0.0"

# Name, version, build and SHA-256. Solving would also pull in the .NET SDK, which is not needed.
_PACKAGES = (
    ("renode-cli", VERSION, "hfc2019e_0", "c7f970aee955bce3c68e087201530128eaedbe4bc1ad84c347442f8a2ac53098"),
    (
        "dotnet-runtime",
        DOTNET_VERSION,
        "h84d6215_0",
        "6cd38decdc40b67427c532beeb1bebb7d43881f005ac405b07f0c0ebccb0817d",
    ),
    ("libgcc", "16.2.0", "ha9f2e26_7", "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea"),
    ("libstdcxx", "16.2.0", "h934c35e_7", "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745"),
)
_KEY = digest(*(sha256 for *_, sha256 in _PACKAGES))


def is_installed() -> bool:
    return entry_path("renode", _KEY).is_dir()


def installed_prefix() -> Path:
    """Downloads on first use."""
    return cached("renode", _KEY, _install)


def check_host() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise SetupError(f"kwsemu runs on x86-64 Linux, and this is {platform.machine()} {sys.platform}")


def _install(prefix: Path) -> None:
    import asyncio

    import rattler  # both are slow to import, and needed once

    channel = rattler.Channel(os.environ.get("KWSEMU_CONDA_CHANNEL") or "conda-forge").base_url.rstrip("/")
    records = []
    for name, version, build, sha256 in _PACKAGES:
        package = rattler.PackageRecord(
            name, version, rattler.BuildString(build), 0, "linux-64", sha256=bytes.fromhex(sha256)
        )
        file_name = f"{name}-{version}-{build}.conda"
        records.append(rattler.RepoDataRecord(package, file_name, f"{channel}/linux-64/{file_name}", channel))
    print(f"Installing Renode {VERSION} into {prefix.parent} (150 MB, once)", file=sys.stderr, flush=True)
    downloads = prefix / "downloads"
    try:
        asyncio.run(rattler.install(records, prefix, cache_dir=downloads, execute_link_scripts=False))
    except Exception as error:  # rattler's errors share no base class
        raise SetupError(
            f"cannot install Renode: {error}\nCheck the network and the disk, name a mirror in "
            f"KWSEMU_CONDA_CHANNEL, or name an installed Renode {VERSION} with --renode"
        ) from error
    shutil.rmtree(downloads)
