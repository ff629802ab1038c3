"""The README and the pages under docs/, as a test reads them."""

import re
import shlex
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def name(page):
    return str(page.relative_to(ROOT))


def _tokens(page):
    for token in MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text()):
        yield token
        yield from token.children or ()


def blocks(page):
    """Each fenced block's language and text. Of a transcript, only what is typed."""
    for token in _tokens(page):
        if token.type == "fence":
            typed = re.findall(r"^\$ (.*\n)", token.content, re.M)
            yield token.info, "".join(typed) or token.content


def script(page):
    """What a reader can paste on any machine that has the set-up."""
    return "".join(text for language, text in blocks(page) if language in ("sh", "console"))


def invocations(page):
    """The arguments of every `pqrig` in a block, or in a line's code."""
    texts = [text.replace("\\\n", " ") for _, text in blocks(page)]
    texts += (token.content for token in _tokens(page) if token.type == "code_inline")
    for text in texts:
        for found in re.findall(r"(?:^|\$\(|exec (?:-T )?api |; )pqrig ([^\n;|>&)]*)", text, re.M):
            yield shlex.split(found.replace("$(", "").replace('"', ""), comments=True)


def table_rows(page):
    """Each row of each table, as its cells, and each cell as the code spans in it."""
    tokens = list(_tokens(page))
    rows = []
    for at, token in enumerate(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "td_open":
            children = tokens[at + 1].children
            rows[-1].append([each.content for each in children if each.type == "code_inline"])
    return [row for row in rows if row]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in _tokens(page))
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub derives them."""
    tokens = list(_tokens(page))
    headings = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}
