"""Time and memory of one piece of work."""

import ctypes
import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from xsteal.kernels import projection
from xsteal.kernels.simd import matrix


@dataclass(frozen=True)
class Work:
    run: Callable[[], object]
    units: float  # queries, graphs or steps


def seconds_each(*works: Work, rounds: int = 3) -> list[float]:
    """Each work's best time for a unit. They take turns, so that a busy moment favours none."""
    best = [math.inf] * len(works)
    for _ in range(rounds):
        for number, work in enumerate(works):
            start = _now()
            work.run()
            best[number] = min(best[number], (_now() - start) / work.units)
    return best


def _now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def peak_megabytes(work: Work, device: str) -> float:
    """How far the work raises the peak of GPU memory or, on Linux, of resident memory."""
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        work.run()
        return (torch.cuda.max_memory_allocated() - before) / 2**20
    if not Path("/proc/self/clear_refs").exists():
        return math.nan
    ctypes.CDLL(None).malloc_trim(0)  # Else the work would reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak; see proc(5).
    before = _resident_peak()
    work.run()
    return _resident_peak() - before


def _resident_peak() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def matrix_rate(device: str) -> float:
    """The most float32 operations a second that any dense product reaches here, on torch's threads."""
    size = 8192 if device == "cuda" else 1024
    a, b = torch.randn(2, size, size, device=device)
    works = [Work(lambda: a @ b, 2 * size**3)]
    if device == "cpu":  # MKL leaves AMD's widest instructions unused, so oneDNN and our own product compete.
        tiled, x, weight, out = a.to_mkldnn(), matrix(2048, 64), matrix(64, 64), matrix(2048, 64)
        x[:], weight[:], rows = a.view(-1, 64)[:2048], b[:64, :64], torch.arange(2048).numpy()
        works.append(Work(lambda: torch.nn.functional.linear(tiled, b), 2 * size**3))
        works.append(Work(lambda: projection.multiply(x, weight, out, rows), 2 * x.size * 64 * torch.get_num_threads()))
    return 1 / min(seconds_each(*works, rounds=20))
