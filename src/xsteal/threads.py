"""How the CPU's cores are used: side by side on whole chunks of graphs, not inside each small operation."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep torch on one thread, where small operations are faster and their sums have one order.

    Denormal numbers count as zero meanwhile: weight decay breeds them, and many CPUs are slow on them.
    """
    threads, flushing = torch.get_num_threads(), bool(torch.tensor(1e-40, device="cpu") * 2 == 0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(flushing)
        torch.set_num_threads(threads)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], device: torch.device) -> list[Result]:
    """`work` on each item, on as many threads as torch may use. The kernels release the GIL."""
    workers = min(torch.get_num_threads(), max(len(items), 1)) if device.type == "cpu" else 1
    waiting, results = enumerate(items), dict[int, Result]()

    def take_turns() -> None:
        try:
            for number, item in waiting:
                results[number] = work(item)
        finally:
            list(waiting)  # After an error or a signal, leave the other threads nothing to start.

    with single_threaded(), ThreadPoolExecutor(workers, initializer=torch.set_flush_denormal, initargs=(True,)) as pool:
        others = [pool.submit(take_turns) for _ in range(workers - 1)]
        take_turns()
        for other in others:
            other.result()
    return [results[number] for number in range(len(items))]
