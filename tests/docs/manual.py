"""The project's Markdown, as a reader's renderer sees it."""
import re
from collections import namedtuple

from markdown_it import MarkdownIt

from support import ROOT

Block = namedtuple("Block", "page line language text")
Step = namedtuple("Step", "place command status shown")


class Page:
    def __init__(self, path):
        self.path, self.name = path, str(path.relative_to(ROOT))
        tokens = MarkdownIt("commonmark").enable("table").parse(path.read_text())
        inline = [child for token in tokens for child in token.children or []]
        self.blocks = [Block(self.name, token.map[0] + 1, token.info, token.content)
                       for token in tokens if token.type in ("fence", "code_block")]
        self.links = [child.attrGet("href") or child.attrGet("src") for child in inline
                      if child.type in ("link_open", "image")]
        self.code = [child.content for child in inline if child.type == "code_inline"]
        self.anchors = {anchor(token.children) for before, token in zip(tokens, tokens[1:])
                        if before.type == "heading_open"}

    def __repr__(self):
        return self.name


def anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", "".join(child.content for child in heading).lower()).replace(" ", "-")


def file_name(block):
    """A block is a file if its first line is a comment with only that file's name."""
    named = re.match(r"(?:#|/\*) ([\w/-]+\.\w+)(?: \*/)?\n", block.text)
    return named and named[1]


def steps(block):
    """Each line of an `sh` block is a command. In a `console` block those after `$ ` are, and the rest is output.

    A command exits 0, unless its comment says `exits N`."""
    if block.language == "sh":
        found = [(command, None) for command in re.findall(r"(?:.*\\\n)*.+", block.text)]
    elif block.language == "console":
        assert block.text.startswith("$ "), f"{block.page}:{block.line} starts with no command"
        found = re.findall(r"^\$ ((?:.*\\\n)*.+)\n((?:(?!\$ ).*\n)*)", block.text, re.M)
    else:
        found = []
    return [Step(f"{block.page}:{block.line}", command, int([0, *re.findall(r"# .*exits (\d)", command)][-1]), shown)
            for command, shown in found]


def is_as_shown(output, shown):
    """`...` stands for any lines, or within a line for any text. A time stands for any time."""
    def plain(text):
        return [re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME", line.rstrip()) for line in text.splitlines()]
    pattern = "".join("(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
                      for line in plain(shown))
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in plain(output))))


PAGES = {page.name: page for page in map(Page, sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"),
                                                       *ROOT.glob("examples/**/*.md")]))}
BLOCKS = [block for page in PAGES.values() for block in page.blocks]
