"""The whole report as one HTML page that loads nothing else."""

from base64 import b64encode
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from xsteal.report.document import Section


def render(title: str, sections: Sequence[Section], pictures: Mapping[str, bytes]) -> str:
    """`pictures` has each plot's PNG, by the plot's name."""
    loader = PackageLoader("xsteal.report", "formats")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    encoded = {name: b64encode(picture).decode() for name, picture in pictures.items()}
    return templates.get_template("page.html").render(title=title, sections=sections, pictures=encoded)
