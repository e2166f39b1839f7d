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
    """None for anything but an RFC 3339 time."""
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
        """The JSON of these fields, or of all, without those that were left out."""
        include = set(fields) or None
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, include=include)

    def unknown_fields(self) -> JsonObject:
        """What no model describes, at any depth, nested as it was received."""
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
    """A message whose fields stand or fall alone."""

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
                values[names[key]], strange, broken = _read_field(cls, names[key], given)
                if strange:
                    unknown[key] = strange
                if values[names[key]] is None:
                    del values[names[key]]
                    malformed[key] = given
                elif broken:
                    malformed[key] = broken
        return Reading(_blank(cls).model_copy(update=values), unknown, malformed)


def _read_field(owner: type[Envelope], name: str, given: Json) -> tuple[Any, Json, Json]:
    """The value, or None if it is malformed; then its unknown and its malformed parts."""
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
