import codecs

import pytest
from click.testing import CliRunner

from tests.support.server import APP, DATA_AGENT, Response
from tui.cli.main import callboard
from tui.config import Profile, load_config


def init(*arguments, input=None):
    return CliRunner().invoke(callboard, ["init", *arguments], input, catch_exceptions=False)


@pytest.fixture
def listing(server):
    app = {"name": APP, "displayName": "Help \x1b[2Jdesk"}
    server.routes["/us/apps"] = Response({"apps": [app]})
    server.routes["/global/dataAgents"] = Response({"dataAgents": [{"name": DATA_AGENT}]})
    return ["--endpoint", server.url]


@pytest.mark.parametrize(
    ("pasted", "target"),
    [
        (f"https://ces.cloud.google.com/{APP}?tab=1", APP),
        (f"open {DATA_AGENT.replace('/', '%2F')}.", DATA_AGENT),
        (
            f'curl /v1/{APP}/sessions/s:runSession \\\n -d "{APP}/deployments/web"',
            f"{APP}/deployments/web",
        ),
        ("\ufeffbq:p.d.t\r\n", "bq:p.d.t"),
    ],
)
def test_pasted_text_becomes_the_default_profile(pasted, target):
    assert init("-", input=pasted.encode()).exit_code == 0
    config = load_config()
    assert config.profiles == {config.default: Profile(target=target)}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_file_keeps_its_comments(home, ending):
    before = '# Mine\n[profiles.old]\ntarget = "bq:p.d.t"  # why\n\n# Loud\n[sound]\nvolume = 9\n'
    path = home / "config.toml"
    path.write_bytes(codecs.BOM_UTF8 + before.replace("\n", ending).encode())
    assert init(APP, "--default", "--quota-project", "mine").exit_code == 0
    after = path.read_bytes().decode()
    assert set(before.split("\n")) <= set(after.split(ending))
    assert f"# Loud{ending}[sound]" in after
    config = load_config()
    assert (config.default, config.sound.volume) == ("help", 9)
    assert config.profiles["help"] == Profile(target=APP, quota_project="mine")


@pytest.mark.parametrize(
    "before",
    [
        'profiles.old.target = "bq:p.d.t"\nbell = false',
        'profiles = { old = { target = "bq:p.d.t" } }\nbell = false',
        'bell = false\n[profiles]\nold = { target = "bq:p.d.t" }',
        'bell = false\n[profiles.old]\ntarget = "bq:p.d.t"\n[keys]\n[profiles.old.variables]',
    ],
)
def test_any_way_of_writing_profiles_can_be_added_to(home, before):
    (home / "config.toml").write_text(before, encoding="utf-8")
    assert init(APP).exit_code == 0
    config = load_config()
    assert config.profiles == {"old": Profile(target="bq:p.d.t"), "help": Profile(target=APP)}
    assert (config.bell, config.default) == (False, "")


def test_a_profile_is_changed_only_by_force():
    init(APP, "--name", "mine", "--quota-project", "kept")
    assert init(DATA_AGENT, "--name", "mine").exit_code == 2
    assert load_config().profiles["mine"].target == APP
    init(DATA_AGENT, "--name", "mine", "--force")
    assert load_config().profiles == {"mine": Profile(target=DATA_AGENT, quota_project="kept")}


def test_a_new_endpoint_does_not_inherit_trust(home):
    before = f'[profiles.a]\ntarget = "{APP}"\nendpoint = "https://a.test"\ntrust_endpoint = true'
    (home / "config.toml").write_text(before, encoding="utf-8")
    init(APP, "--name", "a", "--force", "--endpoint", "https://b.test")
    assert load_config().profiles["a"] == Profile(target=APP, endpoint="https://b.test")


def test_a_made_up_name_never_takes_another_agents():
    for target in (APP, APP, APP.replace("/us/", "/eu/")):
        init(target)
    assert list(load_config().profiles) == ["help", "help-2"]


@pytest.mark.parametrize(
    "arguments",
    [["hello"], [APP, "--name", "a b"], [APP, "--credentials", "gone"], [APP, "--endpoint", "x"]],
)
def test_wrong_input_writes_nothing(home, arguments):
    assert init(*arguments).exit_code == 2
    assert not list(home.iterdir())


def test_a_damaged_config_is_left_alone(home):
    (home / "config.toml").write_bytes(b"[oops")
    assert init(APP).exit_code == 2
    assert (home / "config.toml").read_bytes() == b"[oops"


def test_choosing_from_the_agents_in_the_credentials_project(server, listing, key_file):
    result = init(*listing, "--credentials", str(key_file), input="9\n2\n")
    profile = load_config().profiles["sales"]
    assert profile.target == DATA_AGENT.replace("shop", "key-project")
    assert profile.credentials == str(key_file)
    assert "holds no agent's name" in result.stderr
    assert "\x1b" not in result.output


def test_one_who_may_not_list_can_paste(server):
    result = init("--endpoint", server.url, "--project", "shop", input=f"{APP}\n")
    assert "The list is not complete" in result.stderr
    assert "No agent was found" not in result.stderr
    assert load_config().profiles["help"].target == APP


def test_one_with_no_credentials_is_told_so_and_can_paste(server):
    result = init("--endpoint", server.url, input=f"{APP}\n")
    assert "gcloud auth application-default login" in result.stderr
    assert load_config().default == "help"


def test_a_listing_with_a_location_missing_is_not_whole(server, listing):
    assert init("--list", "--project", "shop", *listing).exit_code == 0
    server.routes = {"/eu/apps": Response({"unreachable": ["locations/eu"]})} | server.routes
    result = init("--list", "--project", "shop", *listing)
    assert (result.exit_code, len(result.stdout.splitlines())) == (4, 2)
    assert "could not reach locations/eu" in result.stderr


def test_listing_writes_nothing(home, listing):
    result = init("--list", "--project", "shop", *listing)
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == [APP, DATA_AGENT]
    assert not list(home.iterdir())


def test_a_demo_is_a_target():
    assert init("demo:support").exit_code == 0
    assert load_config().profiles == {"demo-support": Profile(target="demo:support")}
