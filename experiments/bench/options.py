"""The options that all benchmarks take."""

from argparse import ArgumentParser
from pathlib import Path


def parser_with_paths(description: str) -> ArgumentParser:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=absolute, default="data", help="as paths.data")
    parser.add_argument("--victims", type=absolute, help="as paths.victims")
    return parser
