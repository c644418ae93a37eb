"""The report as one HTML file that needs nothing else."""

import base64
import html

from auditkit.display import fonts
from auditkit.render.document import Document
from auditkit.render.markdown import to_html

PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'">
<meta name="generator" content="auditkit">
<meta name="dcterms.created" content="{date}">
<title>{title}</title>
<style>
{fonts}
{css}</style>
</head>
<body>
<main class="audit">
{body}</main>
</body>
</html>
"""  # noqa: E501
MEDIA = {"svg": "image/svg+xml", "png": "image/png", "jpg": "image/jpeg", "ttf": "font/ttf"}


def _inline(name: str, content: bytes) -> str:
    return f"data:{MEDIA[name.rpartition('.')[2]]};base64,{base64.b64encode(content).decode()}"


def font_faces(letters: str) -> str:
    return "\n".join(
        f"@font-face {{ font-family: Audit; font-weight: {weight}; font-style: {style}; "
        f"src: url({_inline(file, fonts.cut_down(file, frozenset(letters)))}); }}"
        for (weight, style), file in fonts.FACES.items()
    )


def page(document: Document, images: dict[str, bytes], date: str) -> str:
    def address(name: str) -> str:
        # Figures are named without an ending, so that Quarto can choose one for each format.
        return next((_inline(file, images[file]) for file in (name, f"{name}.svg") if file in images), "")

    body = to_html(document.markdown, address)
    faces = font_faces(document.markdown + document.css)
    return PAGE.format(title=html.escape(document.title), date=date, fonts=faces, css=document.css, body=body)
