"""Reading named files from a zip archive that nobody vouches for."""

import lzma
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from xsteal.errors import InputError


@contextmanager
def members(
    archive: Path | IO[bytes], subject: str, required: Sequence[str], optional: Sequence[str], limit: int
) -> Iterator[dict[str, zipfile.Path]]:
    """The files with these names, in whichever folder of the archive they lie. Errors call the archive `subject`."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            entries = defaultdict(list)
            for entry in zipped.infolist():
                path = PureWindowsPath(entry.filename)  # It takes either slash, and knows drives.
                if path.anchor or ".." in path.parts:
                    raise InputError(f"{subject} holds a path that leads out of it, {entry.filename!r}. Do not use it")
                entries[path.name].append(entry)
            if missing := [name for name in required if name not in entries]:
                raise InputError(f"{subject} lacks {', '.join(missing)}; it holds {', '.join(list(entries)[:10])}")
            names = [name for name in (*required, *optional) if name in entries]
            if repeated := [name for name in required if len(entries[name]) > 1]:
                raise InputError(f"{subject} holds {repeated[0]} in more than one folder. Zip just one of them")
            # ZipFile stops at an entry's stated size, so a false one cannot get round this.
            if sum(entries[name][0].file_size for name in names) > limit:
                raise InputError(f"{subject} unpacks to over the limit of {limit:,} bytes")
            yield {name: zipfile.Path(zipped, entries[name][0].filename) for name in names}
    except (zipfile.BadZipFile, EOFError, PermissionError, RuntimeError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{subject} is no usable zip archive ({error})") from None
