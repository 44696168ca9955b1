"""Times commands side by side, and prints a row for each pair."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MIGRATE = str(Path(sys.executable).with_name("migrate"))
REPEATS = 5
HEADINGS = "| command | time | peak memory | beside | its time | ratio |\n" + "|---" * 6 + "|"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float


def measure(command: list[str], folder: Path, status: int) -> Cost:
    # Not /dev/null, on which grep stops early.
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, waited, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(waited)
        if child.returncode != status:
            output.seek(0)
            sys.exit(f"{command} exited {child.returncode}: {output.read().decode()[-500:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 2**20)


def medians(folder: Path, *runs: tuple[list[str], int]) -> list[Cost]:
    """Time the commands in turns, so that they share any noise. The first round warms the cache."""
    rounds = [[measure(c, folder, status) for c, status in runs] for _ in range(REPEATS + 1)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
            max(cost.peak_mebibytes for cost in costs),
        )
        for costs in zip(*rounds[1:], strict=True)
    ]


def print_comparison(name: str, ours: Cost, peer_name: str, peer: Cost) -> None:
    print(
        f"| {name} | {ours.seconds:.2f} s | {ours.peak_mebibytes:.0f} MiB | {peer_name} "
        f"| {peer.seconds:.2f} s | {ours.seconds / peer.seconds:.2f} |"
    )
