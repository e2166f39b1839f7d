"""Asks a Gemini model on Vertex AI for an answer in JSON."""

from msgspec.structs import replace

from models.errors import Failure, ServiceError
from models.values import JsonObject, to_json
from models.wire.raw import objects_at, text_at
from tui.config import JudgeSettings, Profile
from tui.services.transport import roles
from tui.services.transport.client import Client, Request


class Gemini:
    def __init__(self, settings: JudgeSettings, profile: Profile, project: str) -> None:
        """Sign in as `profile` does. `project` is used if neither it nor the settings name one."""
        own = replace(
            profile,
            project=settings.project or profile.project or project,
            endpoint=settings.endpoint,
            trust_endpoint=settings.trust_endpoint,
            timeout=settings.timeout,
            api_version="v1",
        )
        self._settings = settings
        self._client = Client("gemini", settings.location, own)

    async def generate(self, rules: str, text: str, schema: JsonObject) -> str:
        """Return the model's answer. Raises ServiceError if it was blocked or cut short."""
        project = await self._client.credentials.project()
        parent = f"projects/{project}/locations/{self._settings.location}"
        body = {
            "systemInstruction": {"parts": [{"text": rules}]},
            "contents": [{"role": "user", "parts": [{"text": text}]}],
            "generationConfig": {"responseMimeType": "application/json", "responseSchema": schema},
        }
        path = f"{parent}/publishers/google/models/{self._settings.model}:generateContent"
        answer = await self._client.fetch(Request(path, roles.GEMINI_USER, body))
        match answer.get("candidates"):
            case [{"finishReason": "STOP", "content": dict() as content}, *_]:
                parts = objects_at(content, "parts")
                return "".join(text_at(part, "text") for part in parts if not part.get("thought"))
            case [{"finishReason": reason}, *_]:
                cause = f"The model stopped with {reason}."
            case _:
                cause = f"The model gave no answer: {to_json(answer.get('promptFeedback', {}))}"
        raise ServiceError(Failure("refused", cause))

    async def aclose(self) -> None:
        await self._client.aclose()
