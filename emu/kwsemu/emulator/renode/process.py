"""One Renode process, driven over a socket pair that nothing else can reach."""

import base64
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import Any

from kwsemu.emulator.renode.locate import find_renode
from kwsemu.emulator.renode.plugin import plugin_assembly
from kwsemu.errors import SetupError

# No command covers more than a virtual second, so this much silence means that Renode hangs.
REPLY_TIMEOUT_S = 120

Provider = Callable[..., bytes]


class RenodeProcess:
    def __init__(self, path: Path | None = None) -> None:
        if set(":;") & set(gettempdir()):
            raise SetupError(
                f"Renode splits paths at : and ; so it cannot work in {gettempdir()}: set TMPDIR"
            )
        renode, self.identity = find_renode(path)
        assembly = plugin_assembly(renode, self.identity)
        self.folder = Path(mkdtemp(prefix="kwsemu-"))
        # The runtime splits its list of hooks at colons, which the cache's path may hold.
        (self.folder / "plugin.dll").symlink_to(assembly)
        self._log = self.folder / "renode.log"
        self._unanswered = 0
        self._socket, far_end = socket.socketpair()
        self._socket.settimeout(REPLY_TIMEOUT_S)
        self._lines = self._socket.makefile("rb")
        with far_end, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                renode.command,
                env={
                    **renode.full_environment(),
                    "DOTNET_STARTUP_HOOKS": str(self.folder / "plugin.dll"),
                    "KWSEMU_CHANNEL": str(far_end.fileno()),
                    "KWSEMU_FOLDER": str(self.folder),
                    "TMPDIR": str(self.folder),
                    "XDG_CONFIG_HOME": str(self.folder),
                },
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[far_end.fileno()],
                start_new_session=True,  # Ctrl-C is ours to handle
            )
        self.close = weakref.finalize(self, _end, self._process, self.folder, self._socket)

    @property
    def pid(self) -> int:
        return self._process.pid

    def post(self, command: str, **arguments: object) -> None:
        """Send a command without waiting. The next `call` raises its error, if it has one."""
        self._send({"command": command, **arguments})
        self._unanswered += 1

    def call(self, command: str, providers: Mapping[str, Provider] = {}, **arguments: object) -> Any:
        """Send a command, give the plugin what it asks for meanwhile, and return its reply."""
        self.post(command, **arguments)
        try:
            while self._unanswered:
                message = self._receive()
                if "need" in message:
                    self._send(providers[message["need"]](**message["details"]))
                elif "error" in message:
                    raise SetupError(f"Renode failed: {message['error']}")
                else:
                    self._unanswered -= 1
        except BaseException:
            self.close()  # it is partway through a command, and cannot be used again
            raise
        return message["reply"]

    def _send(self, message: object) -> None:
        if not self.close.alive:
            raise SetupError("this machine's Renode has been closed")
        line = json.dumps(message, default=lambda data: base64.b64encode(data).decode())
        try:
            self._socket.sendall(line.encode() + b"\n")
        except OSError as error:
            raise self._lost(error) from error

    def _receive(self) -> Any:
        try:
            line = self._lines.readline()
        except OSError as error:
            raise self._lost(error) from error
        if not line.endswith(b"\n"):
            raise self._lost(None)
        return json.loads(line)

    def _lost(self, error: OSError | None) -> SetupError:
        if isinstance(error, TimeoutError):
            return SetupError(f"Renode gave no answer for {REPLY_TIMEOUT_S} seconds")
        last_lines = "\n".join(self._log.read_text(errors="replace").splitlines()[-15:])
        self.close()
        return SetupError(
            f"Renode stopped unexpectedly (status {self._process.returncode})\n{last_lines}".strip()
        )


def _end(process: "subprocess.Popen[bytes]", folder: Path, channel: socket.socket) -> None:
    # It holds nothing worth saving, and a kill spares the wait for an orderly exit.
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # the group, since a launcher may be a script
    process.wait()
    channel.close()  # and not its reader, which a signal may have interrupted
    shutil.rmtree(folder, ignore_errors=True)
