"""Whatever a file or a query holds, it is read or refused in words."""

import json
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from msgspec import to_builtins

from models.errors import Failure, InputError
from models.records import Record, Start
from tests.faults.outputs import nested, with_each_part
from tests.faults.running import command
from tests.support.frames import ces
from tests.support.server import APP
from tui.cli.export import FORMATS
from tui.config import Config, Profile, Sound, Tool
from tui.conversation.log import Log
from tui.core.flags import Flags
from tui.core.workspace import Workspace
from tui.export.formats import Content, exported
from tui.services.translate import translator
from tui.storage.recording import MAX_NESTING, from_recording, to_recording
from tui.storage.store import Store

shares_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

RECORDS = [
    Record(1, "start", to_builtins(Start("ces", APP))),
    Record(2, "sent", {"inputs": [{"text": "Hi"}]}),
    Record(3, "received", ces("Hello")[0]),
    Record(3, "received", ces({"audio": "AAAAAA=="})[0]),
    Record(4, "cut", 0.5),
    Record(5, "failure", to_builtins(Failure("cut", "It broke.", retry_after=1.0))),
]
RECORDING = to_recording("Title", RECORDS)
MAY_LACK_CONTENT = ("scenario", "xlsx")  # these need a question, or a table


async def export_or_refuse(data):
    """Return whether the recording was read. One that is read must export in every format."""
    try:
        title, records, _ = from_recording(data, Path("recording"))
    except InputError:
        return False
    for format in FORMATS:
        with suppress(InputError) if format in MAY_LACK_CONTENT else nullcontext():
            assert await exported(
                title, Log(records, translator), format, None, Content(traces=True)
            )
    return True


@pytest.mark.parametrize(
    "odd",
    [None, "\ud800", -1, 10**400, float("nan"), nested(MAX_NESTING + 1)],
    ids=lambda odd: type(odd).__name__,
)
async def test_a_recording_with_an_odd_value_anywhere(odd):
    lines = [json.loads(line) for line in RECORDING.splitlines()]
    assert await export_or_refuse(RECORDING)
    outcomes = set()
    for index, line in enumerate(lines):
        for spoilt in (odd, *with_each_part(line, odd)):
            changed = [*lines[:index], spoilt, *lines[index + 1 :]]
            outcomes.add(await export_or_refuse("\n".join(map(json.dumps, changed)).encode()))
    assert outcomes == ({False} if isinstance(odd, dict) else {True, False})  # it is too deep


@given(st.integers(0, len(RECORDING)), st.integers(0, 40), st.binary(max_size=4))
def test_a_damaged_recording_keeps_the_records_before_the_damage_or_is_refused(at, lost, noise):
    with suppress(InputError):
        _, records, _ = from_recording(RECORDING[:at] + noise + RECORDING[at + lost :], Path("r"))
        intact = max(RECORDING[:at].count(b"\n") - 1, 0)
        assert records[:intact] == RECORDS[:intact]
        assert Log(records, translator).conversation.start.service == "ces"


def test_a_recording_that_is_cut_anywhere_after_its_start_gives_its_whole_records():
    after_start = len(b"".join(RECORDING.splitlines(keepends=True)[:2]))
    for end in range(after_start, len(RECORDING) + 1):
        whole = RECORDING[: end + 1].count(b"\n") - 1
        _, records, cut = from_recording(RECORDING[:end], Path("r"))
        assert (records, cut) == (RECORDS[:whole], whole < len(RECORDS))


def test_the_limit_on_a_recordings_nesting_is_exact():
    def recording(levels):
        return to_recording("", [*RECORDS, Record(6, "received", nested(levels))])

    assert from_recording(recording(MAX_NESTING), Path("r"))[1][-1].data == nested(MAX_NESTING)
    with pytest.raises(InputError, match="line 8: it is nested deeper"):
        from_recording(recording(MAX_NESTING + 1), Path("r"))


async def test_a_saved_request_with_an_impossible_rate_gets_the_usual_one(tmp_path):
    audio = {"audioEncoding": "LINEAR16", "sampleRateHertz": 10**12}
    request = {"config": {"outputAudioConfig": audio}, "inputs": [{"text": "Hi"}]}
    (file := tmp_path / "body").write_text(json.dumps([request, RECORDS[3].data]), "utf-8")
    assert "<audio" in (await command("export", str(file), "--format", "html")).stdout


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("variables = {a = nan}", "cannot hold nan"),
        ('trust_endpoint = true\ncredentials = "~no-such-user/key"', "~no-such-user"),
    ],
)
async def test_a_setting_that_cannot_work_is_named(server, configure, settings, words):
    configure(APP, settings)
    assert words in (await command("ask", "agent", "Hi")).stderr
    assert not server.requests


async def test_a_source_in_an_unknown_users_home_is_a_missing_file():
    done = await command("export", "~no-such-user/x", "--format", "txt")
    assert (done.exit_code, done.stderr[:11]) == (2, "Cannot read")


TABLES = {"": Config, "sound.": Sound, "profiles.p.": Profile, "profiles.p.tools.t.": Tool}
KEYS = [table + key for table, shape in TABLES.items() for key in shape.__struct_fields__]
VALUES = [
    *("true", "-1", "9" * 400, "nan", "inf", "1979-05-27", "07:32:00", "[]", "[1]", "{}"),
    *('""', '"p"', '"\\u0000"', '"~nobody-here/x"', '"http://["', '"http://a:b"', '"""\n"""'),
    *("{a = nan}", "{a = {b = 07:32:00}}", "[" * 400 + "]" * 400),
]


@shares_fixtures
@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES) | st.text(), max_size=2))
@example({})
def test_any_config_opens_a_session_or_is_refused(home, entries):
    refusable = suppress(InputError) if entries else nullcontext()
    entries = {"profiles.p.target": f'"{APP}"'} | entries
    text = "".join(f"{key} = {value}\n" for key, value in entries.items())
    (home / "config.toml").write_text(text, encoding="utf-8")
    with refusable, closing(Workspace(Flags())) as workspace:
        assert workspace.new_session(workspace.find_agent("p")).conversation.start.target == APP


@shares_fixtures
@given(st.text(st.characters() | st.sampled_from('"*^:()-+ \ud800'), max_size=30))
@example('NEAR(a b) OR "c')
@example("x " * 2000)
def test_any_query_finds_the_session_that_has_it_for_a_title(home, query):
    store = Store(home / "sessions.db")
    with closing(store.database):
        stored = store.begin(RECORDS[:1], [])
        stored.append(RECORDS[1:], [])
        store.rename(stored.id, query)
        found = [summary.id for summary in store.search(query)]
    assert stored.id in found or not any(map(str.isalnum, query))
