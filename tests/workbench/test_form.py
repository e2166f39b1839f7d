import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.entries import ToolExchange
from models.inputs import Answer, ToolCall
from models.tool_schema import Schema
from tui.answer_json import parse_answer
from tui.core.pending_call import PendingCall
from tui.ui.tools.answer_entry import AnswerEntry
from tui.ui.tools.form import OPEN_ROWS, UNSET, Form
from tui.ui.tools.form_lines import label_width, row_hint, row_line

NAMES = st.sampled_from(["a", "b", "c", "名", ""])
WORDS = st.sampled_from(["", " ", "x", "sh", "null", "true", "1", "1.5", '"q"', "{}", "[1]", "-"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=4) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
LEAVES = st.sampled_from(
    [
        {},
        {"type": "STRING"},
        {"type": "STRING", "nullable": True, "default": "x"},
        {"type": "STRING", "enum": ["shipped", "null", "1", ""]},
        {"type": "INTEGER", "enum": ["1", "10"]},
        {"type": "INTEGER", "minimum": 0},
        {"type": "NUMBER", "default": 1.5},
        {"type": "BOOLEAN"},
        {"type": "OBJECT"},
        {"ref": "#/defs/Node"},
    ]
)


def record(*required, **properties):
    return {"type": "OBJECT", "properties": properties, "required": list(required)}


def records(inner):
    fields = st.dictionaries(NAMES, inner, min_size=1, max_size=4)
    return st.builds(lambda f, r: record(*r, **f), fields, st.lists(NAMES, max_size=2))


PARTS = st.recursive(
    LEAVES,
    lambda inner: (
        records(inner)
        | st.builds(lambda item: {"type": "ARRAY", "items": item, "maxItems": "3"}, inner)
        | st.builds(lambda some: {"anyOf": some}, st.lists(inner, min_size=1, max_size=3))
    ),
    max_leaves=8,
)
SCHEMAS = st.builds(
    lambda root, node: root | {"defs": {"Node": node}}, records(PARTS) | PARTS, PARTS
)
STEPS = st.lists(
    st.tuples(st.integers(0, 30), st.sampled_from(["write", "write", "cycle", "remove"]), WORDS),
    max_size=25,
)


def same(a, b):
    """Python takes 1, 1.0 and True as equal; JSON does not."""
    return json.dumps(a, sort_keys=True) == json.dumps(b, sort_keys=True)


def draft_for(raw, text=""):
    draft = AnswerEntry(PendingCall(ToolExchange(ToolCall("tool", {}), 0), 0), lambda _: None)
    draft.type(text)
    draft.use_schema(raw)
    draft.open_form()
    return draft


def fill(form, **texts):
    for name, text in texts.items():
        form.go_to(tuple(int(step) if step.isdigit() else step for step in name.split("__")))
        form.write(text)
    return form.value


@given(SCHEMAS, VALUES)
def test_switching_views_and_retyping_each_field_changes_nothing(raw, value):
    draft = draft_for(raw, json.dumps(value))
    form = draft.form
    for row in list(form.rows):
        becomes_text = row.schema.kind == "string" and not isinstance(row.value, str)
        if row.shape == "field" and row.value is not UNSET and not becomes_text:
            form.go_to(row.path)
            form.write(row.text)
    draft.form_changed(form)
    assert same(draft.answer().response, Answer.result(draft.call, value).response)
    draft.close_form()
    assert same(parse_answer(draft.result), value)


@given(SCHEMAS, st.none() | VALUES.map(json.dumps), STEPS)
def test_form_and_json_agree_after_any_edits(raw, start, steps):
    draft = draft_for(raw, start or "")
    form = draft.form
    for index, step, text in steps:
        form.index = index % len(form.rows)
        if step == "write":
            form.write(text) if form.row.shape == "field" else form.enter()
        else:
            form.cycle() if step == "cycle" else form.remove()
        draft.form_changed(form)
        assert row_line(form.row, label_width(form, 40), 40, True, False)
        row_hint(form, strict=True)
    if form.value is not UNSET:
        sent = draft.answer().response
        draft.close_form()
        assert draft.result or sent == {}
        draft.open_form()
        assert same(draft.answer().response, sent)
        shown = [{r.path: r.text for r in view.rows if r.text} for view in (form, draft.form)]
        assert shown[0] == shown[1]


KEYWORDS = "type ref defs anyOf enum properties required items prefixItems minimum maxItems default"


@given(
    st.recursive(
        VALUES | st.sampled_from(["OBJECT", "ARRAY", "INTEGER", "#/defs/ref", "NaN"]),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner),
    ),
    VALUES,
)
def test_a_malformed_schema_still_holds_any_value(raw, value):
    form = Form(Schema(raw), value)
    assert form.rows and same(form.value, value)


def test_fields_take_their_types_and_unset_ones_are_left_out():
    text, whole = {"type": "STRING"}, {"type": "INTEGER"}
    schema = record(
        zip=text,
        id=whole,
        size=whole | {"enum": ["10", "1"]},
        gift={"type": "BOOLEAN"},
        note=text,
        spare=text | {"default": "none"},
        tags={"type": "ARRAY", "items": text},
        box=record(depth=whole),
    )
    form = Form(Schema(schema))
    value = fill(form, zip="01234", id="9007199254740993", size="1", gift="f", note='""')
    assert same(
        value, {"zip": "01234", "id": 9007199254740993, "size": 1, "gift": False, "note": ""}
    )
    assert fill(form, tags__0="a", box__depth="2")["box"] == {"depth": 2}
    assert fill(form, tags__0="", box__depth="").keys() == {"zip", "id", "size", "gift", "note"}


def test_emptying_an_item_does_not_move_the_next_one():
    form = Form(Schema({"type": "ARRAY", "items": {"type": "STRING"}}), ["a", "b"])
    form.write("")
    form.write("c")
    assert form.value == ["c", "b"]
    form.remove()
    assert form.value == ["b"]


def test_only_required_defaults_are_filled_in():
    field = {"type": "INTEGER", "default": 3}
    assert Form(Schema(record("a", a=field, b=field))).value == {"a": 3}


def test_a_union_of_objects_has_fields_and_is_checked_by_its_likeliest_member():
    def member(kind, **more):
        return record("kind", *more, kind={"type": "STRING", "enum": [kind]}, **more)

    form = Form(Schema({"anyOf": [member("cat"), member("dog", tricks={"type": "INTEGER"})]}))
    assert fill(form, kind="cat") == {"kind": "cat"} and not form.problems
    fill(form, kind="dog", tricks="x")
    assert list(map(str, form.problems)) == ["tricks should be a whole number."]


@pytest.mark.parametrize(
    ("field", "value", "advice"),
    [
        ({"type": "INTEGER"}, True, "a should be a whole number."),
        ({"type": "NUMBER", "minimum": 0}, -1, "a should be at least 0."),
        ({"type": "INTEGER", "enum": ["1", "2"]}, 3, "a should be one of 1, 2."),
        ({"type": "ARRAY", "maxItems": "1"}, [1, 2], "a should have a length of at most 1."),
        ({"type": "ARRAY", "uniqueItems": True}, [1, 1], "a should not repeat an item."),
        (
            {"type": "ARRAY", "prefixItems": [{}, {"type": "STRING"}]},
            [1, 2],
            "a[1] should be text.",
        ),
        (record("b"), {}, "a.b is required."),
        (record() | {"additionalProperties": False}, {"z": 1}, "a.z is not in the schema."),
        ({"type": "STRING"}, None, "a should be text."),
        ({"anyOf": [{"type": "STRING"}, {"type": "NULL"}]}, None, ""),
    ],
)
def test_advice(field, value, advice):
    assert " ".join(map(str, Schema(record(a=field)).problems({"a": value}))) == advice


def test_recursion_opens_only_as_far_as_the_user_goes():
    node = {"ref": "#/defs/Node"}
    wide = record(**{f"f{n}": node for n in range(200)})
    form = Form(Schema(node | {"defs": {"Node": wide}}))
    assert len(form.rows) < OPEN_ROWS + 600
    chain = Form(Schema(node | {"defs": {"Node": record(next=node, n={"type": "INTEGER"})}}))
    for _ in range(3):
        chain.enter()
    chain.go_to(("next",) * 5 + ("n",))
    chain.write("1")
    assert json.dumps(chain.value) == '{"next": ' * 5 + '{"n": 1}' + "}" * 5
