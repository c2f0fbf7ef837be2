"""Fills a template. Every value is escaped, and a page loads nothing from outside."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from aqcast.report.pages.translation import Words

CHART_LIBRARY = "echarts.min.js"


def render_page(
    template: str,
    words: Words,
    *,
    title: str,
    simulated: bool = False,
    library_url: str | None = None,
    **values: object,
) -> str:
    """`template` extends base.html. Pages that come by the hundred share one chart library at `library_url`."""
    page = _environment().get_template(template)
    return page.render(t=words, title=title, simulated=simulated, library_url=library_url, **values)


@cache
def asset(name: str) -> Markup:
    return Markup((files(__package__) / "assets" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"asset": asset, "CHART_LIBRARY": CHART_LIBRARY}
    environment.filters |= {"number": number, "percent": percent}
    # `tojson` escapes <, > and &, so no name can end its script element.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "default": str}
    return environment


def number(value: float | None, decimals: int = 0) -> str:
    return "–" if value is None or value != value else f"{value:,.{decimals}f}"


def percent(share: float | None) -> str:
    return "–" if share is None or share != share else f"{share:.0%}"
