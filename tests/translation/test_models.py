from typing import get_args, get_origin

import pytest
from google.cloud import ces_v1, ces_v1beta
from google.cloud import geminidataanalytics_v1 as data_v1
from google.cloud import geminidataanalytics_v1alpha as data_v1alpha
from google.cloud import geminidataanalytics_v1beta as data_v1beta
from google.protobuf.descriptor import FieldDescriptor as Field

from models.wire import analytics, ces
from models.wire.base import Wire, json_name

SCALARS = {
    Field.TYPE_STRING: str,
    Field.TYPE_BOOL: bool,
    Field.TYPE_INT32: int,
    Field.TYPE_BYTES: bytes,
    Field.TYPE_ENUM: int,
}
WELL_KNOWN = {"Struct": dict, "Any": dict, "Timestamp": str, "Duration": str}
READ_LATER = {"outputs", "sessionOutput"}


def types_in(annotation):
    inner = (found for argument in get_args(annotation) for found in types_in(argument))
    return {get_origin(annotation) or annotation, *inner}


def differences(model, descriptor, seen):
    if (model, descriptor) in seen:
        return
    seen.add((model, descriptor))
    model.model_rebuild()
    ours = {json_name(name): field.annotation for name, field in model.model_fields.items()}
    for field in descriptor.fields:
        if field.json_name not in ours:
            yield f"{field.full_name} is missing"
            continue
        types, message = types_in(ours[field.json_name]), field.message_type
        if field.is_repeated != (list in types):
            yield f"{field.full_name} differs in being a list"
        if field.json_name in READ_LATER:
            continue
        if message and message.name not in WELL_KNOWN:
            (inner,) = (t for t in types if isinstance(t, type) and issubclass(t, Wire))
            yield from differences(inner, message, seen)
        elif (WELL_KNOWN[message.name] if message else SCALARS[field.type]) not in types:
            yield f"{field.full_name} has another type"


@pytest.mark.parametrize(
    ("model", "theirs"),
    [
        *((analytics.Message, v.Message) for v in (data_v1, data_v1beta, data_v1alpha)),
        *(
            pair
            for v in (ces_v1, ces_v1beta)
            for pair in (
                (ces.ServerFrame, v.RunSessionResponse),
                (ces.ServerFrame, v.BidiSessionServerMessage),
                (ces.SessionOutput, v.SessionOutput),
                (ces.SessionInput, v.SessionInput),
            )
        ),
    ],
)
def test_every_field_of_googles_type_is_modelled(model, theirs):
    assert list(differences(model, theirs.pb().DESCRIPTOR, set())) == []


def test_text_types_have_googles_numbers():
    theirs = {member.value: member.name for member in data_v1alpha.TextMessage.TextType}
    assert dict(enumerate(analytics.TEXT_TYPES)) == theirs


@pytest.mark.parametrize("text_type", ["SONNET", 9, 2])
def test_unknown_fields_and_enum_values_survive_a_round_trip(text_type):
    text = {"parts": ["a"], "textType": text_type, "mood": [1]}
    raw = {"systemMessage": {"text": text, "hologram": {}}, "shard": 3}
    assert analytics.Message.model_validate(raw).as_given() == raw


@pytest.mark.parametrize("encoded", ["+/8=", "-_8=", "-_8"])
def test_bytes_come_in_either_alphabet_with_or_without_padding(encoded):
    assert ces.SessionOutput.read({"audio": encoded}).message.audio == b"\xfb\xff"


def test_null_means_left_out():
    reading = ces.SessionOutput.read({"text": None, "toolCalls": {"toolCalls": [{"args": None}]}})
    assert reading.message.tool_calls.tool_calls[0].args == {}
    assert (reading.unknown, reading.malformed) == ({}, {})
