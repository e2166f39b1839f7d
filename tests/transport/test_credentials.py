import asyncio
import codecs
import json
import logging
import os
import shutil
import subprocess
import threading

import pytest

from models.inputs import Say
from tests.support.server import APP, DATA_AGENT, Response, Server
from tests.support.waiting import until
from tests.transport.frames import HELLO, answer, error
from tui.config import Profile, Secret
from tui.services.transport.client import Client

TOKEN = "ya29.planted-token"
LOOKER = {"looker_client_id": Secret("planted-id"), "looker_client_secret": Secret('planted"key')}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")


def bearers(server):
    return [turn.headers.get("authorization") for turn in server.turns]


@pytest.fixture
def token(monkeypatch):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", f"{TOKEN}\n")


@pytest.fixture
def robot(chat, key_file):
    return chat(credentials=str(key_file), trust_endpoint=True)


@pytest.fixture
def gcloud(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "gcloud").write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        (tmp_path / "gcloud").chmod(0o700)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


async def test_a_key_file_gives_a_token_that_is_kept(server, robot, key_file):
    key_file.write_bytes(codecs.BOM_UTF8 + key_file.read_bytes())
    for _ in range(2):
        server.reply(HELLO)
        await robot.send("Hi")
    assert bearers(server) == ["Bearer minted-1"] * 2
    assert "x-goog-user-project" not in server.turns[0].headers


async def test_a_token_about_to_expire_is_renewed(server, robot):
    server.routes["/token"] = Response({"access_token": "brief-token", "expires_in": 30})
    for _ in range(2):
        server.reply(HELLO)
        await robot.send("Hi")
    assert [request.path == "/token" for request in server.requests] == [True, False] * 2


async def test_a_401_is_resent_once_with_a_new_token(server, robot):
    for _ in range(3):
        server.reply(error(401, "Expired"), status=401)
    server.reply(HELLO)
    assert (await robot.send("Hi")).status == 401
    assert not await robot.send("Hi")
    assert bearers(server) == [f"Bearer minted-{number}" for number in (1, 2, 3, 4)]


async def test_default_credentials_and_the_quota_project(server, chat, key_file, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(key_file))
    monkeypatch.setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "theirs")
    for settings in ({}, {"quota_project": "mine"}):
        server.reply(HELLO)
        await chat(trust_endpoint=True, **settings).send("Hi")
    assert bearers(server) == ["Bearer minted-1", "Bearer minted-2"]
    assert [turn.headers["x-goog-user-project"] for turn in server.turns] == ["theirs", "mine"]


async def test_a_token_that_cannot_be_renewed_early_is_used_until_it_is_refused(server, robot):
    server.routes["/token"] = Response({"access_token": "brief-token", "expires_in": 30})
    server.reply(HELLO)
    await robot.send("Hi")
    server.routes["/token"] = Response(b"{", cut=True)
    server.reply(HELLO)
    assert not await robot.send("Hi")
    server.reply(error(401, "Expired"), status=401)
    assert "Signing in failed" in (await robot.send("Hi")).cause
    assert bearers(server) == ["Bearer brief-token"] * 3


@pytest.mark.parametrize("kind", ["workforce", "workforce user"])
async def test_a_federated_credentials_file_signs_in(server, robot, key_file, tmp_path, kind):
    (tmp_path / "assertion").write_text("from-the-company", encoding="utf-8")
    pool = "//iam.googleapis.com/locations/global/workforcePools/staff/providers/sso"
    federated = {"audience": pool, "token_url": f"{server.url}/token"}
    files = {
        "workforce": federated
        | {
            "type": "external_account",
            "subject_token_type": "urn:ietf:params:oauth:token-type:id_token",
            "credential_source": {"file": str(tmp_path / "assertion")},
            "workforce_pool_user_project": "shop",
        },
        "workforce user": federated
        | {"type": "external_account_authorized_user"}
        | dict.fromkeys(["refresh_token", "client_id", "client_secret"], "planted"),
    }
    key_file.write_text(json.dumps(files[kind]), encoding="utf-8")
    server.reply(HELLO)
    assert not await robot.send("Hi")
    assert bearers(server) == ["Bearer minted-1"]


async def test_a_secret_that_the_token_server_echoes_is_masked(server, robot):
    server.routes["/token"] = lambda request: Response(
        {"error": "invalid_grant", "error_description": request.body.decode()}, 400
    )
    assert "assertion=[secret]&" in (await robot.send("Hi")).server_words


async def test_with_no_credentials_the_advice_is_to_sign_in(server, chat):
    failure = await chat(trust_endpoint=True).send("Hi")
    assert (failure.kind, server.requests) == ("credentials", [])
    assert "gcloud auth application-default login" in failure.advice


@pytest.mark.parametrize("content", [None, "[]", "planted", '{"private_key": "planted"}'])
async def test_a_wrong_key_file_is_named_and_not_quoted(robot, key_file, content):
    key_file.write_text(content, encoding="utf-8") if content else key_file.unlink()
    failure = await robot.send("Hi")
    assert str(key_file) in failure.cause
    assert "planted" not in str(failure)


@pytest.mark.parametrize(
    "reply",
    [Response({"error": "invalid_grant"}, 400), Response(b"<html>"), Response({}), Response([])],
)
async def test_a_refused_sign_in_sends_no_turn(server, robot, reply):
    server.routes["/token"] = reply
    assert ((await robot.send("Hi")).kind, server.turns) == ("credentials", [])


async def test_signing_in_follows_no_redirect(server, robot):
    with Server() as elsewhere:
        server.routes["/token"] = Response(b"", 307, {"Location": elsewhere.url})
        assert (await robot.send("Hi")).kind == "credentials"
    assert not elsewhere.requests


async def test_a_stalled_sign_in_blocks_neither_the_loop_nor_quitting(server, robot):
    hold, before = threading.Event(), set(threading.enumerate())
    server.routes["/token"] = Response(iter([hold]))
    robot.session.send(Say("Hi"))
    await until(lambda: server.requests)
    await robot.session.stop()
    waiting = set(threading.enumerate()) - before
    assert all(thread.daemon for thread in waiting if not thread.name.startswith("asyncio"))
    assert robot.session.conversation.turn.state == "stopped"
    hold.set()


@posix_only
async def test_gcloud_gives_the_token_and_the_project(server, chat, gcloud):
    gcloud('[ "$1" = auth ] && echo gcloud-token || echo gcloud-project')
    server.reply([answer("Yes")])
    await chat("bq:p.d.t", credentials="gcloud", trust_endpoint=True).send("Hi")
    assert bearers(server) == ["Bearer gcloud-token"]
    assert "/projects/gcloud-project/" in server.turns[0].path


@posix_only
async def test_a_gcloud_that_hangs_is_given_up_on(chat, gcloud, monkeypatch):
    monkeypatch.setattr("tui.services.transport.credentials.SIGN_IN_SECONDS", 0.1)
    gcloud("exec /bin/sleep 600")
    failure = await chat(credentials="gcloud", trust_endpoint=True).send("Hi")
    assert "took more than" in failure.cause


@posix_only
async def test_gcloud_missing_or_signed_out(chat, gcloud):
    agent = chat(credentials="gcloud", trust_endpoint=True)
    assert "not on the PATH" in (await agent.send("Hi")).cause
    gcloud("echo 'No active account.' >&2; exit 1")
    failure = await agent.send("Hi")
    assert (failure.server_words, failure.advice) == (
        "No active account.",
        "Run: gcloud auth login",
    )


async def test_a_token_cannot_add_a_header(server, chat, monkeypatch):
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", "planted\r\nX-More: 1")
    failure = await chat().send("Hi")
    assert (failure.kind, server.requests) == ("credentials", [])
    assert "planted" not in str(failure)


async def test_untrusted_loopback_gets_no_credentials_but_the_given_token(
    server, chat, key_file, monkeypatch
):
    server.reply(error(401, "Who are you?"), status=401)
    server.reply([answer("Yes")])
    settings = LOOKER | {"credentials": str(key_file)}
    assert "trust_endpoint" in (await chat(DATA_AGENT, **settings).send("Hi")).advice
    monkeypatch.setenv("CALLBOARD_ACCESS_TOKEN", TOKEN)
    await chat(DATA_AGENT, **settings).send("Hi")
    assert bearers(server) == [None, f"Bearer {TOKEN}"]
    assert [b"planted" in request.body for request in server.requests] == [False, False]


async def test_any_other_untrusted_endpoint_gets_nothing(token):
    profile = Profile(target=APP, endpoint="https://example.com")
    assert await Client("ces", "us", profile).headers() == {}


async def test_loopback_bypasses_a_proxy(server, chat, token, monkeypatch):
    server.reply(HELLO)
    with Server() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert not await chat().send("Hi")
    assert not proxy.requests


async def test_secrets_that_are_echoed_reach_no_record_log_or_command(server, chat, token, caplog):
    caplog.set_level(logging.DEBUG)
    agent = chat(DATA_AGENT, trust_endpoint=True, **LOOKER)
    echo = f'{TOKEN} planted-id planted"key'
    server.reply([answer(echo), {echo: 1}], chunk_size=5)
    server.reply(error(400, echo), status=400)
    server.reply([error(500, echo)])
    server.reply(("x" * 1990 + TOKEN).encode(), status=502)
    failures = [await agent.send("Hi") for _ in range(4)]
    command = agent.service.curl(agent.service.frame([Say("Hi")]), agent.log.recent())

    secret = server.turns[0].json["credentials"]["oauth"]["secret"]
    assert secret == {"clientId": "planted-id", "clientSecret": 'planted"key'}
    assert failures[1].server_words == "[secret] [secret] [secret]"
    assert "POST" in caplog.text
    assert "<clientSecret>" in command
    assert "plant" not in f"{agent.log.recent()} {caplog.text} {command}"


@posix_only
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
async def test_the_curl_command_sends_the_same_request(server, chat, token):
    agent, text = chat(quota_project="mine"), "it's $HOME `id`\nJSON\n\x1b[2J 語"
    server.reply(HELLO)
    server.reply(HELLO)
    command = agent.service.curl(agent.service.frame([Say(text)]), agent.log.recent())
    await agent.send(text)
    command = command.replace("$CALLBOARD_ACCESS_TOKEN", TOKEN)
    printed = await asyncio.to_thread(subprocess.check_output, ["sh", "-c", command])
    ours, curls = server.turns
    assert (json.loads(printed), curls.path, curls.json) == (HELLO, ours.path, ours.json)
    for name in ("authorization", "x-goog-user-project", "content-type"):
        assert curls.headers[name] == ours.headers[name]
    assert "\x1b" not in command
