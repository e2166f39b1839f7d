"""Random Markdown, dense in the places where blocks begin and end."""

from hypothesis import settings
from hypothesis import strategies as st

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)

OPENERS = ["- ", "* ", "1. ", "7) ", "> ", ">", "  ", "   ", "    ", " ", "-   "]
BODIES = ["one", "two three", "", "", "```", "```py", "~~~", "````", "# title #", "===", "---", "-"]
INLINE = [
    *("word", " ", " ", "**", "*", "_", "`", "~~", "[", "]", "](", ")", "![", "\\", "|", "$"),
    *("<b>", "</b>", "<br>", "<ul>", "<li>", "</ul>", "<p>", "<x>", "<a href='http://h/'>", "</a>"),
    *("&amp;", "&#27;", "&#x202e;", "&#10;", "\x1b[2J", "\t", "\r", "https://h/p", "$\\times$"),
    *(
        "漢字",
        "。",
        "e\u0301",
        "👩\u200d💻",
        "🇫🇷",
        "\n",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n```\n",
        "\n|-|-|\n",
    ),
    *("<img src=//h/i>", "<script>", "![a](http://h/i)", "\n[a]: http://h/i\n", "!", "\n# "),
]

structure = st.lists(
    st.builds(
        lambda openers, body: "".join(openers) + body,
        st.lists(st.sampled_from(OPENERS), max_size=3),
        st.sampled_from(BODIES),
    ),
    max_size=10,
).map(lambda lines: "".join(line + "\n" for line in lines))
soup = st.lists(st.sampled_from(INLINE), max_size=40).map("".join)
markdown = st.builds(str.__add__, structure, soup)
