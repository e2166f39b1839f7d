"""What both services' messages share: protobuf's JSON conventions, read tolerantly."""

from datetime import UTC, datetime
from functools import cache
from typing import Any, Generic, NamedTuple, Self, TypeAlias, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from models.values import Json, JsonObject

EnumValue: TypeAlias = str | int  # a name or a number, known or not

_Message = TypeVar("_Message")


@cache
def json_name(field: str) -> str:
    return to_camel(field.rstrip("_"))


def epoch_seconds(timestamp: Json) -> float | None:
    """Return an RFC 3339 time as seconds since the epoch, or None for anything else."""
    try:
        moment = datetime.fromisoformat(timestamp)
    except (TypeError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class Wire(BaseModel):
    model_config = ConfigDict(
        alias_generator=json_name,
        coerce_numbers_to_str=True,
        defer_build=True,
        extra="allow",
        frozen=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, raw: Json) -> Json:
        if isinstance(raw, dict) and None in raw.values():
            return {key: value for key, value in raw.items() if value is not None}
        return raw

    def as_given(self, *fields: str) -> JsonObject:
        """Return these fields, or all, as JSON, without those that were not received."""
        include = set(fields) or None
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, include=include)

    def unknown_fields(self) -> JsonObject:
        """Return the fields that no model describes, at any depth, nested as they were received."""
        found = dict(self.model_extra or {})
        for name, value in vars(self).items():
            if inner := _unknown_within(value):
                found[json_name(name)] = inner
        return found


class Blob(Wire):
    mime_type: str = ""
    data: bytes = b""


class Reading(NamedTuple, Generic[_Message]):
    message: _Message
    unknown: JsonObject
    malformed: JsonObject


class Envelope(Wire):
    """A message in which a malformed field does not spoil the others."""

    @classmethod
    def read(cls, raw: JsonObject) -> Reading[Self]:
        """Validate field by field, which also builds only the validators that `raw` needs."""
        names = _field_names(cls)
        values: JsonObject = {}
        unknown: JsonObject = {}
        malformed: JsonObject = {}
        for key, given in raw.items():
            if key not in names:
                unknown[key] = given
            elif given is not None:
                values[names[key]], unknown_parts, malformed_parts = _read_field(
                    cls, names[key], given
                )
                if unknown_parts:
                    unknown[key] = unknown_parts
                if values[names[key]] is None:
                    del values[names[key]]
                    malformed[key] = given
                elif malformed_parts:
                    malformed[key] = malformed_parts
        return Reading(_blank(cls).model_copy(update=values), unknown, malformed)


def _read_field(owner: type[Envelope], name: str, given: Json) -> tuple[Any, Json, Json]:
    """Return the value (None if it is malformed), its unknown parts and its malformed parts."""
    reader = _reader(owner, name)
    if not isinstance(reader, TypeAdapter):
        return reader.read(given) if isinstance(given, dict) else (None, None, None)
    try:
        value = reader.validate_python(given)
    except ValidationError:
        return None, None, None
    return value, _unknown_within(value), None


def _unknown_within(value: object) -> Json:
    if isinstance(value, Wire):
        return value.unknown_fields()
    if isinstance(value, list) and value and isinstance(value[0], Wire):
        found = [item.unknown_fields() for item in value]
        return found if any(found) else None
    return None


@cache
def _field_names(model: type[Envelope]) -> dict[str, str]:
    return {json_name(name): name for name in model.model_fields}


@cache
def _blank(model: type[Envelope]) -> Any:
    return model.model_construct()


@cache
def _reader(owner: type[Envelope], name: str) -> TypeAdapter[Any] | type[Envelope]:
    annotation: Any = owner.model_fields[name].annotation
    for option in get_args(annotation):
        if isinstance(option, type) and issubclass(option, Envelope):
            return option
    return TypeAdapter(annotation, config=Wire.model_config)
