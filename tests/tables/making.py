from hypothesis import strategies as st

from models.tables import Column, Table

TEXT = st.text(st.sampled_from(list('ab 1_.-=,;"|*<\\\n\t\x1b\x9b界é')), max_size=30)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def tables(draw):
    names = draw(st.lists(TEXT, min_size=1, max_size=5, unique=True))
    types = st.sampled_from(["", "STRING", "FLOAT", "NUMERIC"])
    rows = draw(st.lists(st.dictionaries(st.sampled_from(names), VALUES), max_size=4))
    return Table(tuple(Column(name, draw(types)) for name in names), rows)


def table(header, *rows, **facts):
    """The header is such as `name:TYPE name`. A short row has missing cells."""
    columns = tuple(Column(*word.split(":")) for word in header.split())
    names = [column.name for column in columns]
    return Table(columns, [dict(zip(names, row, strict=False)) for row in rows], **facts)
