"""What both demo services share: paced messages, times and refusals."""

import json
from datetime import UTC, datetime
from http import HTTPStatus
from typing import NamedTuple, TypeVar

import msgspec

from models.values import JsonObject

T = TypeVar("T")


class Paced(NamedTuple):
    pause: float  # seconds before the message, at a lifelike pace
    message: JsonObject


class Request(msgspec.Struct, rename="camel"):
    """A part of a request. Fields that the scripts have no use for are ignored."""


class RefusalError(Exception):
    def __init__(self, message: str, status: str = "INVALID_ARGUMENT") -> None:
        super().__init__(message)
        self.status = status
        self.code = HTTPStatus.NOT_FOUND if status == "NOT_FOUND" else HTTPStatus.BAD_REQUEST

    @property
    def body(self) -> JsonObject:
        return {"error": {"code": self.code, "message": str(self), "status": self.status}}


def parse(body: str | bytes, shape: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(body), shape)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"Invalid request: {error}") from error


def page_of(key: str, items: list[JsonObject], query: dict[str, str]) -> JsonObject:
    """Return the page of a list that a request's `pageToken` and `pageSize` ask for."""
    token, size = query.get("pageToken", "0"), query.get("pageSize", "50")
    if not (token.isdecimal() and size.isdecimal()):
        raise RefusalError("Invalid page.")
    end = int(token) + (int(size) or 50)
    return {key: items[int(token) : end]} | ({"nextPageToken": str(end)} if items[end:] else {})


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
