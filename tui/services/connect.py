"""Chooses the service for a target. Nothing here touches the network."""

import asyncio
import json
import re
import uuid
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, cast

from msgspec import to_builtins
from msgspec.structs import replace

from models.errors import InputError
from models.records import Record, Start
from models.sound import AudioFormat
from models.targets import PROJECT_ID, Target
from tui.config import Profile
from tui.services.analytics.settings import check_analytics_settings
from tui.services.transport.endpoints import find_endpoint

if TYPE_CHECKING:
    from tui.conversation.ports import Service
    from tui.services.analytics.service import AnalyticsService
    from tui.services.ces.bidi import BidiSocket
    from tui.services.ces.service import CesService


def new_start(target: Target, profile: Profile) -> Start:
    """Return the start of a new session on the server. Raises InputError if it cannot work."""
    for key in ("project", "quota_project"):
        if (project := getattr(profile, key)) and not PROJECT_ID.fullmatch(project):
            raise InputError(f"`{key}` must be a project's id or number.")
    location = target.location or profile.location.lower()
    endpoint = find_endpoint(target.service, location, profile)
    start = Start(
        target.service,
        label=profile.title or target.label,
        endpoint=endpoint.url if profile.endpoint else "",
        project=target.project or profile.project,
        location=location,
    )
    if target.service == "ces":
        return _ces_start(start, target, profile)
    check_analytics_settings(target, profile)
    return replace(
        start,
        variant=profile.context_version if target.kind == "agent" else "",
        # A conversation's id has to begin with a letter.
        remote_id=f"callboard-{uuid.uuid4()}" if profile.stored_conversation else "",
        text_deltas=False,
    )


def connect(target: Target, profile: Profile, start: Start) -> "CesService | AnalyticsService":
    if target.service == "ces":
        from tui.services.ces.service import CesService
        from tui.services.translate import translator

        return CesService(target, profile, start, translator)
    from tui.services.analytics.service import AnalyticsService

    return AnalyticsService(target, profile, start)


def share_connections(lender: "Service", borrower: "CesService | AnalyticsService") -> None:
    """Let a service use the sign-in and the connections of another for the same agent."""
    borrower.http.borrow_from(cast("CesService | AnalyticsService", lender).http)


async def open_socket(service: "Service", profile: Profile, log: Sequence[Record]) -> "BidiSocket":
    """Open a voice call's socket to the session of this log."""
    await asyncio.to_thread(import_module, "tui.services.ces.bidi")  # it would stall the screen
    from tui.services.ces import bidi

    return await bidi.open_socket(cast("CesService", service), profile, log)


def _ces_start(start: Start, target: Target, profile: Profile) -> Start:
    if profile.api_version == "v1alpha":
        raise InputError("CES has no v1alpha. Set `api_version` to v1 or v1beta.")
    if not re.fullmatch(r"(projects/.+/agents/)?[\w-]*", profile.entry_agent):
        raise InputError("`entry_agent` must be an agent's id or full name, not its display name.")
    try:
        json.dumps(to_builtins([profile.variables, profile.dialogflow]), allow_nan=False)
    except ValueError:
        raise InputError("`variables` and `dialogflow` cannot hold nan or inf.") from None
    return replace(
        start,
        variant=target.deployment or "draft",
        remote_id=str(uuid.uuid4()),
        text_deltas=profile.streaming and profile.text_streaming,
        input_audio=AudioFormat(profile.input_encoding, profile.input_rate),
        output_audio=AudioFormat(profile.output_encoding, profile.output_rate),
    )
