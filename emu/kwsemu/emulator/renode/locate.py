"""Chooses which Renode to run."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kwsemu.emulator.renode import install
from kwsemu.errors import SetupError


@dataclass(frozen=True)
class Renode:
    origin: str
    path: Path
    command: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict)

    def full_environment(self) -> dict[str, str]:
        return {
            **os.environ,
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",  # so that ICU need not be installed
            "DOTNET_EnableDiagnostics": "0",  # or the runtime listens on a socket
            "DOTNET_TieredPGO": "0",
            "DOTNET_gcConcurrent": "0",
            **self.environment,
        }

    def identify(self) -> str:
        """Its version, build and runtime. Raises SetupError unless it is the one that the plugin needs."""
        try:
            text = subprocess.run(
                [*self.command, "--version"],
                env=self.full_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                timeout=60,
            ).stdout
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SetupError(f"{self.path} does not run: {error}") from error
        match = re.search(r"Renode v(\d+\.\d+\.\d+).*build: (\S+).*runtime: (.+?) (\d\S*)", text, re.DOTALL)
        if not match:
            raise SetupError(f"{self.path} does not answer as Renode: {text.strip()[-300:]!r}")
        version, build, runtime, runtime_version = match.groups()
        # Nightly builds carry the last release's number.
        if (version, build[:8], runtime) != (install.VERSION, install.COMMIT, ".NET"):
            raise SetupError(
                f"{self.path} is Renode {version} (build {build[:8]}) on {runtime}, "
                f"and kwsemu needs the release {install.VERSION} (build {install.COMMIT}) on .NET"
            )
        return f"{version} (build {build[:8]}) on .NET {runtime_version}"


def named_renode(path: Path | None) -> Renode | None:
    """The one that the user asked for, if any."""
    if path:
        return _at(Path(path), "--renode")
    variable = os.environ.get("KWSEMU_RENODE")
    return _at(Path(variable), "KWSEMU_RENODE") if variable else None


def name_renode_for_all(path: Path | None) -> None:
    """For machines that are started elsewhere: by a suite, or in a worker."""
    if path:
        os.environ["KWSEMU_RENODE"] = str(path.absolute())


def renodes_on_host() -> Iterator[Renode]:
    try:
        listing = json.loads((Path.home() / ".config/renode/renode-run.json").read_bytes())
        folders = list(listing["installations"])
    except (OSError, ValueError, LookupError, TypeError):
        folders = []
    yield from (_at(Path(folder), "renode-run") for folder in folders)
    if launcher := shutil.which("renode"):
        yield _at(Path(launcher), "PATH")


def own_renode() -> Renode:
    return _at(install.installed_prefix(), "kwsemu's cache")


def find_renode(path: Path | None = None) -> tuple[Renode, str]:
    """The named Renode, else a matching one on this host, else our own. Also returns its identity."""
    install.check_host()
    if named := named_renode(path):
        return named, named.identify()
    for renode in renodes_on_host():
        try:
            return renode, renode.identify()
        except SetupError:
            continue  # `kwsemu doctor` says why
    return own_renode(), f"{install.VERSION} (build {install.COMMIT}) on .NET {install.DOTNET_VERSION}"


def _at(path: Path, origin: str) -> Renode:
    """`path` is a launcher, the folder that holds one, or a conda environment."""
    path = path.expanduser().absolute()
    for prefix in (path, path.parent.parent):
        # Conda's launcher works only in an activated environment.
        assembly, dotnet = prefix / "libexec/renode-cli/Renode.dll", prefix / "lib/dotnet"
        if assembly.is_file() and (prefix == path or path.parent.name == "bin"):
            return Renode(origin, path, (str(dotnet / "dotnet"), str(assembly)), {"DOTNET_ROOT": str(dotnet)})
    launcher = path / "renode" if path.is_dir() else path
    return Renode(origin, path, (str(launcher),))
