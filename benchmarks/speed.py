"""Times kwsemu beside stock Renode, on the same image and audio: python benchmarks/speed.py --help"""

import compileall
import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from stock import PLAY, PROFILER, TRACER, TUNED, stock_seconds

from kwsemu import Machine, Scenario, bundled, load_scenario
from kwsemu.audio.recording import Recording

Row = tuple[str, str, str, str]
_RATE_HZ = 16000
_TRACED_S = 5
_FURTHER_TESTS = 20
_ROBOT_TEST = "Test {}\n    Boot Firmware    ${{PLATFORM}}    {}\n    {}\n"
_PYTEST_TEST = (
    "def test_{}(kwsemu_bench):\n    kwsemu_bench.boot_firmware({!r}, **{!r})\n    kwsemu_bench.{}\n"
)


class Benchmark:
    def __init__(self, options: Namespace, folder: Path) -> None:
        self._platform, self._repeats, self._folder = options.platform, options.repeats, folder
        clips = [options.audio] if options.audio else sorted(bundled.AUDIO_FIXTURES.glob("*.wav"))
        speech = np.concatenate([block for clip in clips for block in Recording(clip).stream(_RATE_HZ)])
        for seconds in (1, _TRACED_S, 60, 600):
            soundfile.write(folder / f"{seconds}.wav", np.resize(speech, seconds * _RATE_HZ), _RATE_HZ)
        self._pairs: list[str] = options.set
        self._settings = dict(pair.split("=", 1) for pair in self._pairs)

    def targets(self) -> Iterator[Row]:
        minute, short = self._export(60), self._export(_TRACED_S)
        loaded = self._median(lambda: stock_seconds(minute, *TUNED))
        tuned = self._median(lambda: stock_seconds(minute, *TUNED, *PLAY)) - loaded
        ours = self._median(lambda: self._emulation_seconds(60))
        yield _faster("Emulating 60 s, against tuned Renode with no profiling", ours, tuned, 0.8)
        traced = stock_seconds(short, *TUNED, *TRACER, *PLAY) - loaded
        ours = self._median(lambda: self._emulation_seconds(_TRACED_S))
        yield _faster(f"Emulating {_TRACED_S} s, against its execution tracer", ours, traced, 10)
        whole = self._median(lambda: self._run(60)[0])
        default = stock_seconds(minute, *PROFILER, *PLAY)
        yield _faster("`run` on 60 s with plots, against its guest profiler", whole, default, 5)
        profiled = self._median(lambda: stock_seconds(minute, *TUNED, *PROFILER, *PLAY))
        yield _faster("The same, with Renode tuned", whole, profiled, 1)
        # In turn, since the machine's speed drifts by more than their difference.
        pairs = [(self._run(1)[0], stock_seconds(minute)) for _ in range(3 * self._repeats)]
        quick, bare = map(statistics.median, zip(*pairs, strict=True))
        yield _within("`run` on 1 s, against its start and quit", quick, bare, 1.5)
        one, many = (self._robot(count, "Wait Until Listening") for count in (1, 1 + _FURTHER_TESTS))
        yield _within("Each further Robot test, against that start", (many - one) / _FURTHER_TESTS, bare, 0.1)
        (_, memory), (long, long_memory) = self._run(60), self._run(600)
        yield _within("`run` on 600 s, against 60 s", long, whole, 11)
        yield _within("Their peak memory", long_memory, memory, 1.25, "MB")

    def interfaces(self) -> Iterator[tuple[str, ...]]:
        with Machine() as machine:
            machine.run(self._scenario(1))
            yield from (self._through_each(machine, seconds) for seconds in (1, 60))

    def _through_each(self, machine: Machine, seconds: int) -> tuple[str, ...]:
        times = (
            self._median(lambda: self._run(seconds)[0]),
            self._robot(1, f"Play Clip    {seconds}.wav\n    Play Silence    1.5s"),
            self._pytest(f"play_clip('{seconds}.wav'); kwsemu_bench.play_silence(1.5)"),
            self._median(lambda: _timed(machine.run, self._scenario(seconds))),
        )
        return f"{seconds} s", *(f"{each:.2f} s" for each in times)

    def _median(self, measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(self._repeats))

    def _scenario(self, seconds: int) -> Scenario:
        script = [{"clip": self._folder / f"{seconds}.wav"}]
        return load_scenario(
            None, {"platform": self._platform, "microphone.script": script, **self._settings}
        )

    def _emulation_seconds(self, seconds: int) -> float:
        """From the first instruction to the result, in a Renode that has not run before."""
        with Machine() as machine:
            machine.boot(self._scenario(seconds))
            start = time.perf_counter()
            machine.wait_for_capture()
            machine.run_for(machine.seconds_left)
            machine.result()
            return time.perf_counter() - start

    def _export(self, seconds: int) -> Path:
        self._run(seconds)  # fills the cache
        self._python("kwsemu", "export", *self._options(seconds), "--out", f"export{seconds}")
        return self._folder / f"export{seconds}"

    def _run(self, seconds: int) -> tuple[float, float]:
        return self._python("kwsemu", "run", *self._options(seconds))

    def _options(self, seconds: int) -> list[str]:
        return [
            *(f"--set={pair}" for pair in self._pairs),
            "--platform",
            self._platform,
            "--audio",
            f"{seconds}.wav",
        ]

    def _robot(self, count: int, steps: str) -> float:
        tests = "".join(
            _ROBOT_TEST.format(number, "    ".join(self._pairs), steps) for number in range(count)
        )
        suite = f"*** Settings ***\nLibrary    kwsemu.RobotLibrary\n*** Test Cases ***\n{tests}"
        (self._folder / "suite.robot").write_text(suite)
        return self._median(
            lambda: self._python("kwsemu", "test", "--platform", self._platform, "suite.robot")[0]
        )

    def _pytest(self, steps: str) -> float:
        (self._folder / "test_it.py").write_text(
            _PYTEST_TEST.format("it", self._platform, self._settings, steps)
        )
        return self._median(lambda: self._python("pytest", "test_it.py")[0])

    def _python(self, *arguments: str) -> tuple[float, float]:
        """Its seconds, and the sum of its own and its children's peak memory in MB."""
        start, peaks = time.perf_counter(), dict[int, float]()
        command = [sys.executable, "-m", *arguments]
        with subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL) as process:
            ended = os.pidfd_open(process.pid)
            while not select([ended], [], [], 0.1)[0]:
                peaks |= _peaks_mb(process.pid)
            os.close(ended)
        if process.returncode:
            raise RuntimeError(f"{' '.join(arguments)} exited with {process.returncode}")
        return time.perf_counter() - start, sum(peaks.values())


def _peaks_mb(pid: int) -> dict[int, float]:
    peaks = {}
    with suppress(OSError, IndexError):  # it may end meanwhile
        for each in (pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())):
            peaks[each] = int(Path(f"/proc/{each}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return peaks


def _timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def _faster(work: str, ours: float, theirs: float, least: float) -> Row:
    ratio = theirs / ours
    return (
        work,
        f"{ours:.2f} s, {theirs:.2f} s",
        f"{ratio:.2f}× as fast",
        f"{least:g}×{_verdict(ratio >= least)}",
    )


def _within(work: str, ours: float, base: float, most: float, unit: str = "s") -> Row:
    ratio = ours / base
    return (
        work,
        f"{ours:.3g} {unit}, {base:.3g} {unit}",
        f"{ratio:.2f}× as much",
        f"{most:g}×{_verdict(ratio <= most)}",
    )


def _verdict(is_met: bool) -> str:
    return "" if is_met else ", missed"


def _print_table(headings: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--platform", default="stm32f4")
    parser.add_argument("--audio", type=Path, help="speech, repeated as needed (default: the fixtures)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="with absolute paths")
    parser.add_argument("--emulation-only", action="store_true", help="stop after the first row")
    parser.add_argument("--repeats", type=int, default=3)
    # As pip does, which an editable install under PYTHONDONTWRITEBYTECODE lacks.
    compileall.compile_dir(Path(bundled.__file__).parent, quiet=1)
    with TemporaryDirectory() as folder:
        benchmark = Benchmark(options := parser.parse_args(), Path(folder))
        rows = islice(benchmark.targets(), 1 if options.emulation_only else None)
        _print_table(("Work", "Measured", "Ratio", "Target"), rows)
        if options.emulation_only:
            return
        headings = ("Audio", "`kwsemu run`", "`kwsemu test`", "pytest", "`Machine.run`, reused")
        _print_table(headings, benchmark.interfaces())


if __name__ == "__main__":
    main()
