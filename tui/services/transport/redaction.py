"""Takes secrets out of whatever a server says."""

import marshal
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Iterator
from urllib.parse import quote

from msgspec.structs import replace

from models.errors import Failure
from models.values import Json, to_json

MAX_SERVER_WORDS = 2000
MASK = "[secret]"
MIN_SECRET_LENGTH = 6  # anything shorter is a dummy value, and masking it would garble answers
MIN_BASE64_LENGTH = 16  # a shorter run could occur by chance in a reply's sound or picture


def _base64_forms(secret: str) -> Iterator[str]:
    """Yield the characters that a secret leaves in base64, wherever it stands in longer data."""
    data = secret.encode(errors="ignore")
    for skipped in range(3):  # base64 reads three bytes at a time, so there are three alignments
        whole_groups = data[skipped:][: (len(data) - skipped) // 3 * 3]
        forms = (encode(whole_groups).decode() for encode in (b64encode, urlsafe_b64encode))
        yield from (form for form in forms if len(form) >= MIN_BASE64_LENGTH)


class Redactor:
    def __init__(self) -> None:
        self.secrets: list[str] = []

    def add(self, secret: str) -> None:
        """Mask a secret from now on: as it is, in a URL, and in base64."""
        if len(secret) >= MIN_SECRET_LENGTH and secret not in self.secrets:
            forms = {secret, quote(secret, safe="", errors="ignore"), *_base64_forms(secret)}
            self.secrets = sorted(forms.union(self.secrets), key=len, reverse=True)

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
