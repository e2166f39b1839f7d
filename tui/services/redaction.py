"""Takes secrets out of whatever a server says."""

import marshal

from msgspec.structs import replace

from models.errors import Failure
from models.values import Json, to_json

MAX_SERVER_WORDS = 2000
MASK = "[secret]"
MIN_SECRET_LENGTH = 6  # anything shorter is a dummy value, and masking it would garble answers


class Redactor:
    def __init__(self) -> None:
        self.secrets: list[str] = []

    def add(self, secret: str) -> None:
        if len(secret) >= MIN_SECRET_LENGTH and secret not in self.secrets:
            self.secrets = sorted([*self.secrets, secret], key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, MASK).replace(to_json(secret)[1:-1], MASK)
        return text

    def failure(self, failure: Failure) -> Failure:
        """Mask the server's words and then shorten them, so that no half of a secret is left."""
        return replace(failure, server_words=self.text(failure.server_words)[:MAX_SERVER_WORDS])

    def frame(self, frame: Json) -> Json:
        """Return the frame with its secrets masked, or the same object if it holds none."""
        if not self.secrets:
            return frame
        written = marshal.dumps(frame)  # the quickest way to see every string, as UTF-8
        echoed = any(secret.encode(errors="ignore") in written for secret in self.secrets)
        return self._mask(frame) if echoed else frame

    def _mask(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {self.text(key): self._mask(child) for key, child in value.items()}
        if isinstance(value, list):
            return [self._mask(child) for child in value]
        return self.text(value) if isinstance(value, str) else value
