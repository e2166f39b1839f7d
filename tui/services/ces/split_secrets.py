"""Masks a secret that streamed text spells out over several frames."""

from models.values import Json
from models.wire.raw import outputs_of
from tui.services.transport.redaction import MASK, Redactor

# The characters before this one are not masked. In a Google token they are a common prefix.
RECOGNISED_BY = 8


class SplitSecrets:
    """Follows the text of one response or voice call, and masks the secrets in it."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._recent = ""  # the end of the text so far, unmasked

    def mask(self, frame: Json) -> Json:
        """Mask the frame's text in place, and return the frame."""
        if self._redactor.secrets:
            for output in outputs_of(frame):
                if isinstance(text := output.get("text"), str):
                    output["text"] = self._masked(text)
        return frame

    def _masked(self, text: str) -> str:
        said, position = self._recent + text, len(self._recent)
        self._recent = said[-len(self._redactor.secrets[0]) :]  # the longest
        if not (found := self._occurrences(said)):
            return text
        kept, new_from = "", position
        for start, end, known_at in sorted(found):
            if end > position:
                kept += said[position:start] + (MASK if known_at > new_from else "")
                position = end
        return kept + said[position:]

    def _occurrences(self, said: str) -> list[tuple[int, int, int]]:
        """Return where each secret starts, ends and is recognised. The text may stop inside one."""
        found = []
        for secret in self._redactor.secrets:
            opening, start = secret[:RECOGNISED_BY], -1
            while (start := said.find(opening, start + 1)) >= 0:
                if secret.startswith(said[start : start + len(secret)]):
                    found.append((start, start + len(secret), start + len(opening)))
        return found
