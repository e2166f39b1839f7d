"""Advice follows an error's structured reason, and makes no guess without one."""

import pytest

from tests.transport.frames import error
from tui.services.transport.advice import Situation, explain, sign_in_advice

APP = "projects/shop/locations/us/apps/billing-agent"
DENIAL = f"Permission 'ces.sessions.runSession' denied on resource '//ces.googleapis.com/{APP}'."
TABLE = "Access Denied: Table shop:billing.quota_project: User does not have permission to query."


def info(reason, **metadata):
    kind = "type.googleapis.com/google.rpc.ErrorInfo"
    return {"@type": kind, "reason": reason, "metadata": metadata}


def disabled(consumer, **metadata):
    return error(403, "Off.", info("SERVICE_DISABLED", consumer=f"projects/{consumer}", **metadata))


@pytest.fixture
def failure_of(server, chat, monkeypatch):
    async def failure_of(body):
        monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "given-token")
        server.reply(body, status=body["error"]["code"])
        failure = await chat().send("Hi")
        assert (failure.server_words, len(server.turns)) == (body["error"]["message"], 1)
        return failure

    return failure_of


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (error(401, "Invalid credentials."), "CALLBOARD_ACCESS_TOKEN"),
        (error(403, "No.", info("ACCESS_TOKEN_SCOPE_INSUFFICIENT")), "cloud-platform scope"),
        (error(403, "It requires a quota project.", info("SERVICE_DISABLED")), 'project = "shop"'),
        (disabled(32555940559), 'quota_project = "shop"'),
        (disabled(764086051850), 'quota_project = "shop"'),
        (disabled(42), "gcloud services enable ces.googleapis.com --project=42"),
        (disabled(42, service="bigquery.googleapis.com"), "enable bigquery.googleapis.com"),
        (disabled("4; x", service="a; b"), "enable ces.googleapis.com --project=shop"),
        (error(403, DENIAL, info("USER_PROJECT_DENIED")), "serviceUsageConsumer"),
        (error(403, "No.", info("BILLING_DISABLED")), "link shop --billing-account=ACCOUNT_ID"),
        (error(400, "No.", info("BILLING_DISABLED", consumer="projects/42")), "link 42 --billing"),
        (error(403, "No.", info("CONSUMER_INVALID")), "does not exist"),
        (error(403, "No.", info("SECURITY_POLICY_VIOLATED")), "VPC Service Controls"),
        (error(403, "No.", {"violations": [{"type": "VPC_SERVICE_CONTROLS"}]}), "VPC Service"),
        (error(403, "Prohibited. vpcServiceControlsUniqueIdentifier: x"), "VPC Service Controls"),
        (error(403, DENIAL, info("IAM_PERMISSION_DENIED")), "--role=roles/ces.client"),
        (error(403, DENIAL), "--role=roles/ces.client"),
        (error(403, "Permission denied."), "--role=roles/ces.client"),
        (
            error(403, "No.", info("IAM_PERMISSION_DENIED", permission="bigquery.tables.getData")),
            "bigquery.tables.getData is missing",
        ),
        (error(403, "Permission bigquery.jobs.create denied."), "bigquery.jobs.create is missing"),
        (error(404, "App not found."), "callboard init"),
        (error(400, "Location moon is not supported."), "project, location and id"),
        (error(400, "Session abc has already ended."), "Start a new session"),
        (error(400, f"Session '{APP}/sessions/abc' is expired."), "Start a new session"),
    ],
)
async def test_a_known_error_names_the_next_step(failure_of, body, advice):
    failure = await failure_of(body)
    assert advice in f"{failure.cause} {failure.advice}"


@pytest.mark.parametrize(
    "body",
    [
        error(400, f"Invalid value for {APP}/agents/a."),
        error(400, "Unknown variable 'location'."),
        error(400, "The session variable offer has expired."),
        error(400, "Dataset sales was not found in location EU."),
        error(404, "Not found: Table shop:sales.orders"),
        error(403, TABLE),
        error(403, "The billing agent is switched off."),
        error(403, DENIAL, info("ORG_RESTRICTION_VIOLATION")),
        error(403, "No.", {"reason": ["odd"], "metadata": 7}),
    ],
)
async def test_an_unknown_error_gets_no_guess(failure_of, body):
    failure = await failure_of(body)
    assert failure.cause.startswith(("The service rejected the", "The service denied the"))
    assert failure.advice in ("", "--verbose shows what was sent.")


def test_a_huge_message_is_not_searched_to_its_end():
    message = "x" * 1_000_000 + " requires a quota project"
    cause, _ = explain(403, {"message": message}, Situation("ces", "adc"))
    assert cause == "The service denied the request."


def test_signing_in_again_is_not_advised_where_a_variable_would_outrank_it(monkeypatch):
    assert "application-default login" in sign_in_advice("adc")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", "key.json")
    assert "GOOGLE_APPLICATION_CREDENTIALS" in sign_in_advice("adc")
