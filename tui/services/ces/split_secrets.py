"""Masks a secret that streamed text spells out over several frames."""

from models.values import Json
from tui.services.redaction import MASK, Redactor

# Text is never held back, so fewer characters than this can pass. Every Google token begins alike.
RECOGNISED_BY = 8


class SplitSecrets:
    """Follows the text of one response or call."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._said = ""  # the last of it, as it came

    def mask(self, frame: Json) -> Json:
        """Changes the frame in place."""
        if self._redactor.secrets:
            match frame:
                case {"outputs": list(outputs)}:
                    for output in outputs:
                        self._mask_output(output)
                case {"sessionOutput": output}:
                    self._mask_output(output)
        return frame

    def _mask_output(self, output: Json) -> None:
        if isinstance(output, dict) and isinstance(text := output.get("text"), str):
            output["text"] = self._masked(text)

    def _masked(self, text: str) -> str:
        said, position = self._said + text, len(self._said)
        self._said = said[-max(map(len, self._redactor.secrets)) :]
        kept, new_from = "", position
        for start, end, known_at in sorted(self._sightings(said)):
            if end > position:
                kept += said[position:start] + (MASK if known_at > new_from else "")
                position = end
        return kept + said[position:]

    def _sightings(self, said: str) -> list[tuple[int, int, int]]:
        """Where each secret starts, ends and is recognised. The text may stop inside it."""
        found = []
        for secret in self._redactor.secrets:
            opening, start = secret[:RECOGNISED_BY], -1
            while (start := said.find(opening, start + 1)) >= 0:
                if secret.startswith(said[start : start + len(secret)]):
                    found.append((start, start + len(secret), start + len(opening)))
        return found
