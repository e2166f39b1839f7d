import pytest

from models.errors import InputError
from tui.config import load_config

PROFILES = """
[profiles.live]
extends = "draft"
target = "projects/p/locations/us/apps/a/deployments/web"
variables.tier = "gold"
tools.lookup.automatic = "lost"
tools.lookup.answers.late = 2

[profiles.draft]
target = "projects/p/locations/us/apps/a"
endpoint = "https://proxy.example"
trust_endpoint = true
variables = { tier = "basic", shop = 1 }
tools.lookup.answers.lost = 1
"""


def load(tmp_path, text):
    (tmp_path / "c.toml").write_text(text)
    return load_config(tmp_path / "c.toml").profiles


def test_a_profile_takes_all_but_trust_from_the_one_it_extends(tmp_path):
    profiles = load(tmp_path, PROFILES + '[profiles.third]\nextends = "live"')
    for name in ("live", "third"):
        profile = profiles[name]
        assert profile.target.endswith("/web")
        assert (profile.endpoint, profile.trust_endpoint) == ("https://proxy.example", False)
        assert profile.variables == {"tier": "gold", "shop": 1}
        assert profile.tools["lookup"].answers == {"lost": 1, "late": 2}
    assert profiles["draft"].tools["lookup"].answers == {"lost": 1}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('extends = "drat"', "line 15: profiles.draft.extends: no such profile. Did you mean"),
        ('extends = "live"', "circle: live > draft > live"),
        ("extends = 1", "line 15: profiles.draft.extends: Expected `str`"),
        ("timeout = -1", "line 15: profiles.draft.timeout"),
    ],
)
def test_a_fault_is_named_where_it_was_written(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        load(tmp_path, PROFILES + text)


@pytest.mark.parametrize(
    ("own", "headers"), [('url = "https://other.example"', []), ("timeout = 5", ["Key"])]
)
def test_a_tools_headers_are_inherited_only_with_its_url(tmp_path, own, headers):
    parent = 'tools.stock = { url = "https://shop.example", headers = { Key = "secret" } }'
    child = f'[profiles.child]\nextends = "draft"\ntools.stock.{own}'
    profiles = load(tmp_path, f"{PROFILES}{parent}\n{child}")
    assert list(profiles["child"].tools["stock"].headers) == headers
