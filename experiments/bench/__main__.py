"""Time each stage beside stock PyG. docs/speed.md has the method and the current figures."""

import warnings
from pathlib import Path

import pandas as pd
import torch

from experiments.bench.measure import matrix_rate, peak_megabytes, seconds_each
from experiments.bench.options import parser_with_paths
from experiments.bench.stages import STAGES
from experiments.bench.workloads import ARCHS, DATASETS, workload


def main() -> None:
    parser = parser_with_paths(__doc__)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    parser.add_argument("--archs", nargs="+", choices=ARCHS, default=ARCHS)
    parser.add_argument("--threads", type=int, default=1, help="for both sides")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--csv", type=Path, help="also write every figure to this file")
    options = parser.parse_args()
    if "digits" in options.datasets and not (options.data / "MNIST_digits").is_dir():
        parser.error(f"digits needs MNIST's two t10k-*.gz files in {options.data / 'MNIST_digits'}")

    warnings.filterwarnings("ignore", module="torch")
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)  # xsteal does so for itself, and stock PyG gains as much.
    rate, rows = matrix_rate(options.device), []
    print(f"{options.device}, {options.threads} thread(s), matrix rate {rate / 1e9:.0f} GFLOP/s")
    for dataset in options.datasets:
        for arch in options.archs:
            load = workload(dataset, arch, options.data, options.victims, options.device)
            for stage in options.stages:
                contest = STAGES[stage](load)
                memory = [peak_megabytes(work, options.device) for work in (contest.ours, contest.stock)]
                ours, stock = seconds_each(contest.ours, contest.stock, rounds=2)
                row = {"stage": stage, "dataset": dataset, "arch": arch, "unit": contest.unit, "ratio": stock / ours}
                row |= {"us": ours * 1e6, "stock_us": stock * 1e6, "mb": memory[0], "stock_mb": memory[1]}
                rows.append(row | {"matrix_percent": 100 * contest.flops / ours / rate})
                print(_LINE.format(**rows[-1]), flush=True)

    table = pd.DataFrame(rows).round(1)
    print("\nTimes as fast as stock PyG")
    print(table.pivot_table("ratio", ["stage", "arch"], "dataset", sort=False).to_string())
    if options.csv:
        table.to_csv(options.csv, index=False)


_LINE = (
    "{dataset:8}{arch:5}{stage:20}{ratio:6.1f}×  {us:8.1f} against {stock_us:9.1f} µs a {unit:6}"
    "{mb:4.0f} against {stock_mb:4.0f} MB  {matrix_percent:3.0f}% of the matrix rate"
)

if __name__ == "__main__":
    main()
