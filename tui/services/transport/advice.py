"""Chooses the cause and the next step for an error that a service sent.

The error's structured reason decides. Without one, only a sentence that Google is known to send
does. Otherwise the cause is not known, and only the server's own words are shown.
"""

import os
import re
from typing import Literal, TypeAlias

from models.targets import PROJECT_ID
from models.values import JsonObject, Value
from models.wire.raw import objects_at, text_at
from tui.services.transport.endpoints import API_NAMES, TOKEN_VARIABLE, Api
from tui.services.transport.redaction import MAX_SERVER_WORDS

SignIn: TypeAlias = Literal["none", "token", "adc", "gcloud", "file"]

MAY_HAVE_RUN = "The turn may have run all the same. Send it again if that does no harm."
NO_PERMISSION = "You lack a permission, or the name is wrong."
DENIED = "The service denied the request."

_CONSOLE = "https://console.cloud.google.com"
_GCLOUD_PROJECTS = ("32555940559", "764086051850")  # behind gcloud's own sign-in, and behind ADC
_OWN_PERMISSIONS = ("ces", "geminidataanalytics", "cloudaicompanion", "aiplatform")
_NEEDS_QUOTA_PROJECT = re.compile(
    r"requires a quota project|by using local application default credentials"
    r"|authenticated using end user credentials",
    re.IGNORECASE,
)
_REASON_OF_SENTENCE = {
    r"insufficient authentication scopes": "ACCESS_TOKEN_SCOPE_INSUFFICIENT",
    r"required permission to use project|serviceusage\.services\.use\b": "USER_PROJECT_DENIED",
    r"has not been used in project \S+ before": "SERVICE_DISABLED",
    r"requires billing to be enabled": "BILLING_DISABLED",
    r"vpcServiceControlsUniqueIdentifier|VPC Service Controls": "SECURITY_POLICY_VIOLATED",
    r"\bpermission '?(\w+\.){2}\w+'? denied": "IAM_PERMISSION_DENIED",
    r"permission.* on resource \S*/(apps|dataAgents)/": "IAM_PERMISSION_DENIED",
    r"^(permission denied|the caller does not have permission)\.?$": "IAM_PERMISSION_DENIED",
}
_NAMES = re.compile(r"(?<!\w)(['\"`]).*?\1|\S*/\S*")  # quoted text and resource names
_SESSION_ENDED = r"\bsession\b( \S+)? +(has |is |was |already |been )*(ended|expired|closed)\b"
_BAD_LOCATION = r"^(location( \S+)? +is not (supported|found)|(unsupported|invalid) location\b)"
_OTHER_RESOURCE = r"\b(table|dataset|view|explore|model|job)\b"


class Situation(Value, frozen=True):
    """What advice depends on, besides the error."""

    service: Api
    source: SignIn
    project: str = ""
    role: str = ""  # the one that the request needs


def explain(status: int, error: JsonObject, situation: Situation) -> tuple[str, str]:
    """Return the cause and the advice for an error. The advice is empty if none is certain."""
    message, project = _message(error), _project_or_placeholder(situation.project)
    if status == 401:
        if situation.source == "none":
            return "The endpoint wants credentials.", sign_in_advice("none")
        return "The credentials have expired or are not valid.", sign_in_advice(situation.source)
    if status == 429:
        return (
            "The project's quota is used up for now, which is routine on a new project.",
            "Wait and send it again, or ask for more at "
            f"{_CONSOLE}/iam-admin/quotas?project={project}",
        )
    if status >= 500:
        return f"The service failed or is unavailable (HTTP {status}).", MAY_HAVE_RUN
    if known := explain_reason(error, situation, read_message=status == 403):
        return known
    prose = _NAMES.sub("", message).strip().lower()
    if re.search(_SESSION_ENDED, prose):
        return "This session has ended on the server.", "Start a new session."
    if status == 403:
        if reason := re.fullmatch(r"\w{1,63}", _error_info(error)[0], re.ASCII):
            return f"The service denied the request ({reason[0]}).", ""
        return DENIED, sign_in_advice("none") if situation.source == "none" else ""
    if re.search(_BAD_LOCATION, prose) or (status == 404 and not re.search(_OTHER_RESOURCE, prose)):
        return (
            "The service knows nothing by that name in that location.",
            "Check the project, location and id. To list your agents, run: callboard init",
        )
    return f"The service rejected the request (HTTP {status}).", "--verbose shows what was sent."


def explain_reason(
    error: JsonObject, situation: Situation, read_message: bool
) -> tuple[str, str] | None:
    """Return the cause and advice for a known reason. `read_message` also tries the sentences."""
    message = _message(error)
    reason, metadata = _error_info(error)
    if not reason and read_message:
        reason = _reason_in(message)
    project = _project_or_placeholder(situation.project)
    stated = re.search(r"used in project (\S+) before", message)
    consumer = text_at(metadata, "consumer").removeprefix("projects/") or (stated and stated[1])
    charged = _project_or_placeholder(consumer or "", project)
    match reason:
        case "ACCESS_TOKEN_SCOPE_INSUFFICIENT":
            cause = "The credentials lack the cloud-platform scope."
            return cause, sign_in_advice(situation.source)
        case "USER_PROJECT_DENIED":
            return (
                "You may not charge quota to the quota project.",
                "Change `quota_project`, or ask for roles/serviceusage.serviceUsageConsumer on it.",
            )
        case "SERVICE_DISABLED":
            if consumer in _GCLOUD_PROJECTS or _NEEDS_QUOTA_PROJECT.search(message):
                return _missing_quota_project(project, situation.source)
            return _disabled_api(error, charged, situation.service)
        case "BILLING_DISABLED":
            return (
                f"The project {charged} has no billing.",
                "Find an account's id: gcloud billing accounts list\n"
                f"Then run: gcloud billing projects link {charged} --billing-account=ACCOUNT_ID",
            )
        case "CONSUMER_INVALID":
            return "The project does not exist, or was deleted.", "Check the project's id."
        case "SECURITY_POLICY_VIOLATED":
            return (
                "VPC Service Controls blocked the request.",
                "Connect from inside the perimeter, or show this error to its administrator.",
            )
        case "IAM_PERMISSION_DENIED":
            return _missing_permission(text_at(metadata, "permission"), message, situation)
    return None


def sign_in_advice(source: SignIn) -> str:
    """Return how to get working credentials of this kind."""
    print_token = "(gcloud auth print-access-token)"
    match source:
        case "none":
            return (
                "No credentials go to an endpoint that is not Google's. To send them, set "
                "`endpoint` and `trust_endpoint = true` in a profile."
            )
        case "token" if os.name == "nt":
            return f"Renew it in PowerShell: $env:{TOKEN_VARIABLE} = {print_token}"
        case "token":
            return f"Renew it: export {TOKEN_VARIABLE}=${print_token}"
        case "adc" if os.environ.get("GOOGLE_APPLICATION_CREDENTIALS"):
            return "Check the file that GOOGLE_APPLICATION_CREDENTIALS names, or unset it."
        case "adc":
            return "Run: gcloud auth application-default login"
        case "gcloud":
            return "Run: gcloud auth login"
        case "file":
            return "Check the file that `credentials` names, or make a new one."


def _message(error: JsonObject) -> str:
    """Return as much of the message as is shown. Searching a longer one could be slow."""
    return text_at(error, "message")[:MAX_SERVER_WORDS]


def _error_info(error: JsonObject) -> tuple[str, JsonObject]:
    """Return the reason and the metadata of an error's ErrorInfo."""
    details = objects_at(error, "details")
    for detail in details:
        if reason := text_at(detail, "reason"):
            metadata = detail.get("metadata")
            return reason, metadata if isinstance(metadata, dict) else {}
    violations = (item for detail in details for item in objects_at(detail, "violations"))
    blocked = any(item.get("type") == "VPC_SERVICE_CONTROLS" for item in violations)
    return "SECURITY_POLICY_VIOLATED" if blocked else "", {}


def _reason_in(message: str) -> str:
    if _NEEDS_QUOTA_PROJECT.search(message):
        return "SERVICE_DISABLED"
    sentences = _REASON_OF_SENTENCE.items()
    return next((reason for words, reason in sentences if re.search(words, message, re.I)), "")


def _missing_quota_project(project: str, source: SignIn) -> tuple[str, str]:
    advice = f'Set `quota_project = "{project}"` in the profile'
    if source == "adc":
        advice += f", or run: gcloud auth application-default set-quota-project {project}"
    return "These credentials need a quota project.", advice


def _disabled_api(error: JsonObject, project: str, service: Api) -> tuple[str, str]:
    reason, metadata = _error_info(error)
    # Only a plain name from the server may stand in a command that people paste.
    clues = f"/api/{text_at(metadata, 'service')}/ {_message(error)}"
    stated = re.search(r"/api/([a-z]+\.googleapis\.com)/", clues)
    if not (stated or reason):
        advice = f"Enable it at {_CONSOLE}/apis/library?project={project}"
        return "An API is not enabled in the project.", advice
    api = stated[1] if stated else API_NAMES[service]
    advice = f"Run: gcloud services enable {api} --project={project}"
    return f"The API {api} is not enabled in the project.", advice


def _missing_permission(permission: str, message: str, situation: Situation) -> tuple[str, str]:
    named = re.search(r"(?i)permission '?((\w+)\.\w+\.\w+)", f"permission {permission}, {message}")
    if named and named[2] not in _OWN_PERMISSIONS:  # such as a table's, which no chat role grants
        return f"The permission {named[1]} is missing.", "Ask the owner of that resource for it."
    kind = "serviceAccount" if situation.source == "file" else "user"
    advice = (
        "An administrator can run: gcloud projects add-iam-policy-binding "
        f"{_project_or_placeholder(situation.project)} --member={kind}:EMAIL "
        f"--role={situation.role}"
    )
    if situation.source == "none":
        advice = f"{sign_in_advice('none')}\n{advice}"
    return NO_PERMISSION, advice


def _project_or_placeholder(project: str, placeholder: str = "PROJECT") -> str:
    """Return a project's id if it is safe to paste into a shell."""
    return project if PROJECT_ID.fullmatch(project) else placeholder
