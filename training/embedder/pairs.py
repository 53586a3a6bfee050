"""Cuts source files into (documentation, code without it) pairs. Patterns suffice: a few bad cuts do no harm."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from sources import File

Pair = tuple[str, str]

DOCUMENTATION_LENGTH = 400
CODE_LENGTH = 800
FEWEST_WORDS = 4
# Large packages would otherwise drown the small ones.
MOST_PER_PACKAGE = 4000

PYTHON_DEFINITION = re.compile(
    r'^(?P<indent> *)(?P<head>(?:async def|def|class) [^"]{1,600}?:\n) +r?"""(?P<doc>.*?)"""', re.M | re.S
)
DOCSTRING = re.compile(r'""".*?("""|$)', re.S)
COMMENTED_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*)(?P<doc>/\*\*(?:[^*]|\*(?!/))*\*/\n|//.*\n(?:[ \t]*//.*\n)*)(?:[ \t]*#\[.*\n)*"
    r"(?P<head>(?P=indent)(?!if\b|for\b|while\b|switch\b|match\b)\w.*[{(]\n)",
    re.M,
)
COMMENT_DOC = re.compile(r"/\*\*.*?(\*/|$)|///[^\n]*", re.S)
COMMENT_MARK = re.compile(r"^\s*(/\*\*|\*/|\*|//+)", re.M)
# Parameter lists and examples repeat the code's own names, which would leave nothing to learn.
SECTION = re.compile(r"^\s*(@\w|:\w+[ :]|>>>|```|# |\w[\w ]*\n\s*---|(Args|Returns|Examples?):)", re.M)


def pairs_in(path: str, text: str) -> Iterator[Pair]:
    python = path.endswith(".py")
    for match in (PYTHON_DEFINITION if python else COMMENTED_BLOCK).finditer(text):
        doc = match["doc"] if python else COMMENT_MARK.sub("", match["doc"])
        doc = " ".join(SECTION.split(doc[: 4 * DOCUMENTATION_LENGTH], 1)[0].split())
        if path.endswith(".go"):
            # By convention a Go comment starts with the name, which gives the answer away.
            doc = doc.partition(" ")[2]
        rest = text[match.end() : match.end() + 6 * CODE_LENGTH]
        body = re.split(rf"\n(?!{match['indent']}[ \t]|\n|[ \t]*\))", rest, maxsplit=1)[0]
        body = (DOCSTRING if python else COMMENT_DOC).sub("", body)
        if len(doc.split()) >= FEWEST_WORDS and body.strip():
            code = " ".join(f"{PurePosixPath(path).stem} {match['head']} {body}".split())
            yield doc[:DOCUMENTATION_LENGTH], code[:CODE_LENGTH]


def collect_pairs(files: Iterable[File]) -> dict[str, list[Pair]]:
    """Pairs by package. A text that repeats is kept once, so that a query has one right answer."""
    packages = defaultdict(list)
    seen = set()
    for package, path, content in files:
        for pair in pairs_in(path, content.decode(errors="replace").replace("\r\n", "\n")):
            if seen.isdisjoint(pair):
                seen.update(pair)
                packages[package].append(pair)
    draw = random.Random(0)
    return {name: draw.sample(pairs, min(len(pairs), MOST_PER_PACKAGE)) for name, pairs in packages.items()}
