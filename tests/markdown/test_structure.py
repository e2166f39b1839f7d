"""The scanner finds the blocks that markdown-it finds in the whole text."""

import re

import pytest
from hypothesis import assume, given, settings
from markdown_it import MarkdownIt

from tests.markdown.strategies import quick, structure
from tui.render.markdown.blocks import Code, Heading, Rows, Rule, rows_of, source_of
from tui.render.markdown.document import whole_blocks

DEEP_SIGN = re.compile(r"[^\n]\n[ >]*    [-*>#`~0-9]")
REFERENCE = MarkdownIt("commonmark").enable("table").disable(["html_block", "reference"])


def words(text):
    return [line.strip() for line in text.strip().split("\n")]


def ours(text):
    found = []
    for pieces in whole_blocks(text):
        block, source = pieces[0], source_of(pieces)
        for container in block.margin.containers[block.margin.entered :]:
            found.append(("open", container.sign, container.number))
        depth = len(block.margin.containers)
        match block:
            case Code():
                found.append((depth, "code", words(source)))
            case Heading():
                found.append((depth, f"h{block.level}", words(source)))
            case Rule():
                found.append((depth, "hr"))
            case Rows():
                for row in [block.header, *rows_of(pieces)]:
                    found += [(depth, "cell", words(cell)) for cell in row]
            case _ if source:
                found.append((depth, "p", words(source)))
    return found


def theirs(text):
    found, lists, depth, tag = [], [], 0, ""
    for token in REFERENCE.parse(text):
        match token.type:
            case "ordered_list_open":
                lists.append([])
            case "ordered_list_close":
                places = lists.pop()
                if len({found[place][2] for place in places}) == 1:  # items written alike count up
                    for count, place in enumerate(places):
                        found[place] = (*found[place][:2], found[place][2] + count)
            case "list_item_open" if token.info:
                lists[-1].append(len(found))
                found.append(("open", token.markup, int(token.info)))
            case "list_item_open" | "blockquote_open":
                found.append(("open", token.markup, None))
            case "fence" | "code_block":
                found.append((depth, "code", words(token.content)))
            case "hr":
                found.append((depth, "hr"))
            case "inline":
                found.append((depth, "cell" if tag in ("th", "td") else tag, words(token.content)))
        tag = token.tag
        depth += token.nesting * (tag in ("li", "blockquote"))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "1. a\n\n   b\n\n1. c\n   - d\n\n     e\n   - f\n10. g",
        "- a\n  ```\n  x\n\n  - y\n  ```\n- b",
        "- ```\n  never closed\nout of the list",
        "````\n```\n````\ntext",
        "one\ntwo\n===\nthree\n---\n\n---",
        "> lazy\ncontinuation\n> > deeper\n\n> another",
        "The year\n1984. was good\n1. but this is a list",
        "text\n    not code\n\n    code\n\n    more\ntext",
        "intro\n| a | b |\n|:-|-:|\n| 1 | x \\| y |\nshort\n\nafter",
        "- a | b\n\n  c | d\n  --|--\n  1 | 2\n- next",
        "a | b\n--|--|--\nnot a table",
        "| a |\n|---|\n# heading",
        "-\n\n  out\n-\n  in",
        "- item\n" * 500 + "```\n" + "code\n" * 500 + "```\n" + "line\n" * 500,
        "| a | b |\n|-|-|\n" + "| 1 | 2 |\n" * 500,
    ],
    ids=lambda text: repr(text[:24]),
)
def test_examples(text):
    assert ours(text) == theirs(text)


@settings(quick, max_examples=500)
@given(structure)
def test_random_structure(text):
    # markdown-it departs from CommonMark where a deeply indented sign follows a container.
    assume(not DEEP_SIGN.search(text))
    assert ours(text) == theirs(text)
