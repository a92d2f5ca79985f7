"""Progress bars for long stages."""

from tqdm import tqdm


def progress(description: str, total: int | None, unit: str) -> tqdm:
    """A bar on stderr that appears after a second, and is wiped when done. Logs and pipes get none."""
    return tqdm(desc=description, total=total, unit=unit, unit_scale=unit == "B", delay=1, leave=False, disable=None)
