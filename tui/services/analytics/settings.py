"""Refuses settings that the service would reject or, worse, ignore."""

from models.errors import InputError
from models.targets import Target
from tui.config import Profile
from tui.services.transport.endpoints import PROJECT_ADVICE, given_token, named_project

MAX_EXPLORES = 5

_INLINE_ONLY = ("system_instruction", "max_billed_bytes", "python_analysis", "chart_images")


def check_analytics_settings(target: Target, profile: Profile) -> None:
    if bool(profile.looker_client_id) != bool(profile.looker_client_secret):
        raise InputError("`looker_client_id` and `looker_client_secret` go together.")
    if profile.looker_client_id and profile.looker_access_token:
        raise InputError("Set either Looker's API key or `looker_access_token`, not both.")
    if target.kind != "agent":
        _check_inline(target, profile)
    elif key := next((key for key in _INLINE_ONLY if getattr(profile, key)), None):
        raise InputError(
            f"`{key}` works only with inline data sources. A data agent has it in its own context."
        )


def _check_inline(target: Target, profile: Profile) -> None:
    if profile.stored_conversation:
        raise InputError("`stored_conversation` needs a data agent, not inline data sources.")
    if profile.chart_images and profile.api_version == "v1":
        raise InputError('`chart_images` is not in v1. Set `api_version = "v1beta"`.')
    if target.kind == "looker" and not profile.looker_url:
        raise InputError("Looker explores need a profile with `looker_url`.")
    if target.kind == "looker" and len(target.sources) > MAX_EXPLORES:
        raise InputError(f"The service takes at most {MAX_EXPLORES} Looker explores.")
    if given_token() and not named_project(profile):  # a bare token belongs to no project
        raise InputError(f"Inline data sources need a project to run in. {PROJECT_ADVICE}")
