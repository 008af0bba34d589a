"""Makes pages that are written for a git host work on the MkDocs site too.

The README becomes the home page. Any other file or folder outside docs/ that a page links to is
published under repository/, so the site is whole without a public copy of the repository.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote, unquote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "bench/README.md"]
PICTURES = {".gif", ".jpg", ".png", ".svg"}

# Code comes first, so that what looks like a link within it is passed over.
LINK = re.compile(
    r"(?P<ticks>`+)(?s:.*?)(?P=ticks)"
    r'|(?P<opening>\]\(|<img [^>]*?src=")(?!\w+:|/)(?P<target>[^\s)#"]+)'
)

# What each page of the site was made from.
_origins: dict[str, Path] = {}


def on_config(config: MkDocsConfig) -> None:
    config.mdx_configs["toc"]["slugify"] = _anchor


def on_files(files: Files, config: MkDocsConfig) -> None:
    _origins.clear()
    waiting = [ROOT / name for name in PAGES]
    for file in files.documentation_pages():
        _origins[file.src_uri] = DOCS / file.src_uri
        waiting += _targets(file.content_string, _origins[file.src_uri])
    while waiting:
        path = waiting.pop()
        uri = _uri_of(path)
        if uri in files.src_uris:
            continue
        if path.suffix in PICTURES:
            files.append(File.generated(config, uri, abs_src_path=str(path)))
            continue
        text, _origins[uri] = _markdown_of(path), path
        files.append(File.generated(config, uri, content=text, inclusion=InclusionLevel.NOT_IN_NAV))
        waiting += _targets(text, path)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    here = Path(page.file.src_uri).parent

    def on_site(target: Path) -> str:
        return quote(os.path.relpath(_uri_of(target), here))

    return _unescape_pipes(_relink(markdown, _origins[page.file.src_uri], on_site))


def _anchor(heading: str, separator: str) -> str:
    """As git hosts spell it."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", separator)


def _relink(markdown: str, origin: Path, new_link: Callable[[Path], str]) -> str:
    """Replaces the links to files of the repository. A broken one stays, for MkDocs to report."""
    folder = origin if origin.is_dir() else origin.parent

    def replaced(match: re.Match[str]) -> str:
        if match["target"] is None:
            return match[0]
        target = (folder / unquote(match["target"])).resolve()
        is_ours = target.exists() and ROOT in target.parents
        return match["opening"] + new_link(target) if is_ours else match[0]

    return LINK.sub(replaced, markdown)


def _targets(markdown: str, origin: Path) -> list[Path]:
    found: list[Path] = []

    def note(target: Path) -> str:
        found.append(target)
        return ""

    _relink(markdown, origin, note)
    return found


def _uri_of(path: Path) -> str:
    if path == ROOT / "README.md":
        return "index.md"
    is_shown_as_it_is = path.suffix in {".md", *PICTURES}
    if is_shown_as_it_is and path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    # MkDocs leaves out whatever has a name that starts with a dot.
    name = re.sub(r"(^|/)\.", r"\1_", path.relative_to(ROOT).as_posix())
    return f"repository/{name}" if is_shown_as_it_is else f"repository/{name}.md"


def _markdown_of(path: Path) -> str:
    """A page as it is, a folder as a list of links, and any other file as code."""
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    head = f"---\nsearch:\n  exclude: true\n---\n# `{path.relative_to(ROOT)}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir())
        shown = (name for name in names if not name.startswith((".", "__pycache__")))
        return head + "".join(f"- [`{name}`]({quote(name)})\n" for name in shown)
    text = path.read_text(encoding="utf-8", errors="replace")
    return f"{head}``````{path.suffix[1:] or 'text'}\n{text}\n``````\n"


def _unescape_pipes(markdown: str) -> str:
    """In a table's code, git hosts need a backslash before a pipe, and MkDocs would show it."""

    def in_row(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]*`", lambda code: code[0].replace("\\|", "|"), row[0])

    return re.sub(r"^\|.*", in_row, markdown, flags=re.M)
