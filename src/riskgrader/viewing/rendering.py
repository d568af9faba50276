"""Students' words and pictures, made into HTML that cannot run script."""

import base64
import re
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from riskgrader.model.results import WrittenAnswer
from riskgrader.reports.text import printable

_MATHS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac", "msqrt", "mroot"),
    *("mover", "munder", "munderover", "mstyle", "mtable", "mtr", "mtd"),
}
_TAGS = (nh3.ALLOWED_TAGS - {"a", "area", "map", "nav", "header", "footer", "aside", "h1", "h2"}) | _MATHS
_ATTRIBUTES = {"img": {"src"}, "math": {"display"}, "mi": {"mathvariant"}, "td": {"colspan"}, "th": {"colspan"}}
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=\s]+")


def _maths(source: str, options: dict[str, Any]) -> str:
    try:
        return str(convert(source[:2000], display="block" if options["display_mode"] else "inline"))
    except Exception:  # It raises whatever the malformed LaTeX leads it to.
        return f"<code>{escape(source)}</code>"


# A student's own tags are shown as text, since "p<0.05 and q>1" must not vanish as one.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, allow_digits=False, double_inline=True, renderer=_maths)
# A picture's data is not in a cell's text. It is shown with the attachments, and its place is marked.
_MARKDOWN.add_render_rule("image", lambda *_: "<em>[a picture]</em>")


def cleaned(html: str) -> Markup:
    """Pictures must be within the text itself, so nothing is fetched. Headings do not outrank the page's own."""

    def allowed(tag: str, name: str, value: str) -> str | None:
        return value if name != "src" or _PICTURE.fullmatch(value) else None

    html = re.sub(r"(</?)h[1-6]\b", r"\1h3", html)
    html = nh3.clean(html, _TAGS, attributes=_ATTRIBUTES, attribute_filter=allowed, url_schemes={"data"})
    return Markup(html.replace("<img", '<img alt="A picture of theirs"'))


@lru_cache(maxsize=512)
def markdown(text: str) -> Markup:
    text = re.sub(r"\\[()]", "$", re.sub(r"\\[\[\]]", "$$", printable(text)))
    return cleaned(_MARKDOWN.render(text))


def picture(content: bytes, kind: str = "png") -> Markup:
    data = base64.b64encode(content).decode()
    return Markup('<img alt="A picture of theirs" src="data:image/{};base64,{}">').format(kind, data)


def plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(printable(re.sub(r"\x1b\[[\d;]*m", "", text)))


def words(answer: WrittenAnswer) -> Markup:
    """In a comment, an asterisk is a product and a dollar sign is money."""
    if answer.is_markdown:
        return markdown(answer.text)
    return Markup('<p class="comment">{}</p>').format(printable(answer.text))
