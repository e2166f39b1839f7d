"""Seeded Markdown. Each maker takes a random generator and a size in characters."""

from itertools import accumulate, count, product

FIRST, LAST = "FIRSTWORD", "LASTWORD"

_COMMON = (
    "the of and to in is for that with your order on can be we it are from delivery this will "
    "account by have not customer at if revenue or when which quarter each refund after region "
    "price than payment before growth invoice between warehouse subscription approximately"
)
_SYLLABLES = "ba con der el fi gran hu is jo ka lem mo nor pe qui ras sto tur ven wy"
_WORDS = [*_COMMON.split(), *map("".join, product(_SYLLABLES.split(), repeat=3))]
_FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))  # Zipf's law
_MARKS = "**{}**", "*{}*", "`{}`", "[{0}](https://example.com/{0})", "{},", "({})"


def words(random, number):
    return " ".join(random.choices(_WORDS, cum_weights=_FREQUENCIES, k=number))


def sentence(random):
    parts = words(random, random.randint(6, 20)).capitalize().split()
    marked = (random.choice(_MARKS).format(w) if random.random() < 0.08 else w for w in parts)
    return " ".join(marked) + "."


def findings(random):
    """Real answers of data agents seldom have any other markup."""
    points = (f"* **{words(random, 2)}:** {words(random, 18)}." for _ in range(4))
    return f"{words(random, 12)} **{words(random, 2)}**.\n\n### Insights\n" + "\n".join(points)


def paragraph(random, size):
    return _filled(size, " ", lambda _: sentence(random))


def listing(random, size):
    def item(number):
        inner = f"\n      - {words(random, 5)}" * (random.random() < 0.2)
        return f"{number}. {sentence(random)}{inner}"

    return _filled(size, "\n", item)


def code(random, size):
    def function(number):
        name, argument, key = words(random, 3).split()
        return (
            f"def {name}_{number}({argument}_id, limit={random.randint(1, 500)}):\n"
            f"    # {words(random, random.randint(3, 9))}\n"
            f'    return [row["{key}"] for row in fetch({argument}_id)][:limit]\n'
        )

    return f"```python\n{_filled(size, chr(10), function)}```"


def table(random, size, columns=4):
    def row(_):
        cells = (
            f"{random.uniform(0, 9999):,.2f}" if column % 2 else words(random, random.randint(1, 2))
            for column in range(columns)
        )
        return f"| {' | '.join(cells)} |"

    heading = f"| {' | '.join(words(random, columns).title().split())} |\n{'|---' * columns}|"
    return f"{heading}\n{_filled(size, chr(10), row)}"


def cjk(random, size):
    letters = [*map(chr, range(0x4E00, 0x5600)), *map(chr, range(0x3042, 0x3093))]

    def clause(_):
        return "".join(random.choices(letters, k=random.randint(5, 25))) + random.choice("、。")

    return _filled(size, "\n\n", lambda _: _filled(random.randint(60, 400), "", clause))


def mixed(random, size):
    """What an agent usually writes: mostly prose, with headings, lists, code and tables."""

    def block(_):
        make = random.choices((paragraph, listing, code, table), (12, 4, 2, 1))[0]
        heading = f"## {words(random, 3).capitalize()}\n\n" * (random.random() < 0.2)
        return heading + make(random, random.randint(100, 450))

    return _filled(size, "\n\n", block)


def marked(text):
    """With words that show when its start or its end is on the screen."""
    return f"{FIRST} needle\n\n{text}\n\n{LAST}"


def _filled(size, separator, make):
    parts, length = [], 0
    for number in count(1):
        parts.append(make(number))
        if (length := length + len(parts[-1]) + len(separator)) >= size:
            break
    return separator.join(parts)
