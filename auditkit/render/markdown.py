"""Read the part of Quarto Markdown that the templates use."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.front_matter import front_matter_plugin


def _heading_ids(state: StateCore) -> None:
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and (found := re.search(r"\s*\{#([\w-]+)\}$", inline.content)):
            opening.attrSet("id", found[1])
            inline.content = inline.content[: found.start()]


def _division(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    token = tokens[place]
    classes = " ".join(re.findall(r"\.([\w-]+)", token.info))
    anchor = "".join(f' id="{name}"' for name in re.findall(r"#([\w-]+)", token.info))
    return f'<div class="{classes}"{anchor}>\n' if token.nesting == 1 else "</div>\n"


def _parser() -> MarkdownIt:
    # Raw HTML stays off, so that text which slipped past the escaping is still only text.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").use(front_matter_plugin)
    parser.use(attrs_plugin, spans=True, allowed=["class", "alt"])
    parser.use(container_plugin, "division", validate=lambda info, *_: info.strip().startswith("{"), render=_division)
    parser.core.ruler.before("inline", "heading_ids", _heading_ids)
    return parser


def to_html(markdown: str, address_of: Callable[[str], str]) -> str:
    """`address_of` says where each image is to be found."""
    parser = _parser()
    tokens = parser.parse(markdown)
    for image in (child for token in tokens for child in token.children or () if child.type == "image"):
        image.attrSet("src", address_of(str(image.attrGet("src"))))
        image.children = [Token("text", "", 0, content=str(image.attrGet("alt") or image.content))]
    return str(parser.renderer.render(tokens, parser.options, {}))


def to_text(markdown: str) -> str:
    """A line for each paragraph, without markup."""
    paragraphs = (token.children or () for token in _parser().parse(markdown) if token.type == "inline")
    words = ("".join(" " if part.type == "softbreak" else part.content for part in parts) for parts in paragraphs)
    return "\n".join(words).replace("\u00a0", " ")


def _as_typed(entity: re.Match[str]) -> str:
    """An escaped sign as itself, behind a backslash only where Markdown would act on it."""
    sign = chr(int(entity[1]))
    line_so_far = entity.string[: entity.start()].rpartition("\n")[2]
    opens_block = sign in "#>+-=" and re.fullmatch(r"(- |\d+\. )?", line_so_far)
    opens_entity = sign == "&" and re.match(r"(&#35;)?\w+;", entity.string[entity.end() :])
    return f"\\{sign}" if sign in "\\`*_[]<|$~" or opens_block or opens_entity else sign


def to_common(markdown: str) -> str:
    """For tickets and pull requests, and as readable unrendered: no Quarto spans, links into the report or entities."""
    markdown = re.sub(r"\[([^\[\]]*)\]\{\.[\w .-]+\}", r"\1", markdown)
    markdown = re.sub(r"\[([^\[\]]*)\]\(#[\w-]+\)", r"\1", markdown)
    return re.sub(r"&#(\d+);", _as_typed, markdown).replace("\u00a0", " ")
