"""Fetch a data set's zip archive on first use."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from xsteal.data.archive import members
from xsteal.errors import InputError
from xsteal.progress import progress

MAX_BYTES = 4 * 10**9  # For the archive, and again for what is unpacked from it.
TIMEOUT = (3, 15)  # Seconds to connect, and seconds of silence after that.


def raw_folder(root: Path, name: str, url: str, required: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder `root/name/raw`, which holds the `required` files.

    If `root/name` does not exist, it is made from the archive at `url`. If it does, it is only read.
    """
    raw = root / name / "raw"
    advice = f"Set paths.data to the folder that holds {name}/raw, or unzip {url} and put its files directly in {raw}"
    if not os.path.lexists(raw.parent):
        try:
            _install(raw.parent, url, required, optional)
        except (OSError, InputError) as error:
            raise InputError(
                f"{name} is not in {root}, and downloading it failed: {_first_cause(error)}\n"
                f"{advice} (at least {', '.join(required)})."
            ) from error
    if missing := [file for file in required if not os.path.isfile(raw / file)]:  # noqa: PTH113 (never raises)
        raise InputError(f"{raw} has no readable {', '.join(missing)}.\n{advice}.")
    return raw


def _install(folder: Path, url: str, required: Sequence[str], optional: Sequence[str]) -> None:
    """Make `folder` in one rename, so that nobody ever sees half of it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder.parent) as archive:
        _fetch(url, archive)
        with TemporaryDirectory(dir=folder.parent, prefix=".unpacking-") as scratch:
            staged = Path(scratch, folder.name)
            _unpack(archive, staged / "raw", required, optional)
            try:
                staged.rename(folder)
            except OSError:
                if not folder.is_dir():  # Otherwise a parallel job got there first.
                    raise


def _fetch(url: str, archive: IO[bytes]) -> None:
    import requests

    with requests.get(url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        with progress(
            f"Downloading {PurePosixPath(url).name}", int(length) if length.isdecimal() else None, "B"
        ) as bar:
            for chunk in response.iter_content(2**16):
                bar.update(archive.write(chunk))
                if archive.tell() > MAX_BYTES:
                    raise InputError(f"the archive is over the limit of {MAX_BYTES:,} bytes")


def _unpack(archive: IO[bytes], raw: Path, required: Sequence[str], optional: Sequence[str]) -> None:
    raw.mkdir(parents=True)
    with members(archive, "the archive", required, optional, MAX_BYTES) as files:
        for name, file in files.items():
            with file.open("rb") as source, (raw / name).open("wb") as target:
                copyfileobj(source, target)


def _first_cause(error: BaseException) -> BaseException:
    """The error at the bottom of the chain, which `requests` wraps in several lines of its own."""
    while not isinstance(error, InputError) and (cause := error.__cause__ or error.__context__):
        error = cause
    return error
