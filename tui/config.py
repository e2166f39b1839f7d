"""The config file: its keys, their types and their meaning."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from models.addresses import host_of, is_loopback
from models.sound import Encoding
from tui.files import config_folder
from tui.profile_inheritance import with_inherited
from tui.typed_toml import key_error, load_toml, nearest


def _about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


class Secret:
    """Text that no repr, log or crash report shows."""

    def __init__(self, value: str) -> None:
        if not isinstance(value, str):
            raise TypeError("Expected `str`")
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __repr__(self) -> str:
        return "Secret(...)"


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Tool(Section, frozen=True):
    answers: Annotated[dict[str, Any], _about("Named answers to this tool")] = {}
    command: Annotated[
        list[str],
        _about("A program and its arguments. It reads the tool call and prints the result"),
    ] = []
    url: Annotated[str, _about("In place of a command: an address to post the arguments to")] = ""
    headers: Annotated[
        dict[str, Secret], _about("Headers for the `url`. `${NAME}` is an environment variable")
    ] = {}
    automatic: Annotated[
        str | bool,
        _about("Answer without asking: an answer's name, or `true` for the command or URL"),
    ] = False
    confirm: Annotated[bool, _about("Ask before the command runs or the URL is called")] = True
    timeout: Annotated[float, _about("Seconds that the command or URL may take", gt=0)] = 30
    send_failures: Annotated[
        bool, _about("If the command or URL fails, send the agent a tool error")
    ] = False
    visitors: Annotated[
        bool, _about("Let a visitor's tool call run the command or URL unasked")
    ] = False

    def for_visitors(self) -> "Tool":
        """Return the tool as it applies to a visitor's calls."""
        if self.visitors:
            return self
        named = self.automatic if isinstance(self.automatic, str) else False
        return replace(self, automatic=named, confirm=True)

    @property
    def has_back_end(self) -> bool:
        return bool(self.command or self.url)

    @property
    def shown_url(self) -> str:
        """Return the URL without its query, which may hold a key."""
        return self.url.partition("?")[0]

    def __post_init__(self) -> None:
        if self.command and self.url:
            raise ValueError("give either a `command` or a `url`")
        if self.url and not (host := host_of(self.shown_url)):
            raise ValueError("`url` must be an http(s) address, with no user name")
        if self.url.lower().startswith("http:") and not is_loopback(host):
            raise ValueError("`url` must use https, unless it is on this computer")
        if self.headers and not self.url:
            raise ValueError("`headers` need a `url`")
        if not all(re.fullmatch(r"[\w-]+", name, re.ASCII) for name in self.headers):
            raise ValueError("a header's name has only letters, digits and hyphens")
        if self.automatic is True and not self.has_back_end:
            raise ValueError("`automatic = true` needs a `command` or a `url`")
        if isinstance(self.automatic, str) and self.automatic not in self.answers:
            raise ValueError(f"no such answer. {nearest(self.automatic, list(self.answers))}")


class Profile(Section, frozen=True):
    target: Annotated[
        str, _about("A resource name, `bq:TABLES`, `looker:MODEL/EXPLORE`, `studio:ID` or a demo")
    ]
    extends: Annotated[
        str, _about("A profile to inherit every key from, except `trust_endpoint`")
    ] = ""
    title: Annotated[str, _about("The agent's name in the header")] = ""
    colour: Annotated[
        str, _about("The live page's colour, as `#rrggbb`", pattern="^(#[0-9a-fA-F]{6})?$")
    ] = ""
    lines: Annotated[list[str], _about("Prepared lines, which ctrl+l puts in the prompt")] = []
    rehearsal: Annotated[str, _about("A session or recording to fall back on when presenting")] = ""

    credentials: Annotated[
        str, _about("`adc` (application default), `gcloud`, or a credentials file")
    ] = "adc"
    project: Annotated[str, _about("The project in which an inline target runs")] = ""
    location: Annotated[str, _about("The location in which an inline target runs")] = "global"
    quota_project: Annotated[str, _about("The project charged for quota")] = ""
    api_version: Annotated[Literal["v1", "v1beta", "v1alpha"], _about("The API's version")] = "v1"
    endpoint: Annotated[str, _about("An address to use in place of the service's")] = ""
    trust_endpoint: Annotated[bool, _about("Send credentials to this profile's `endpoint`")] = False
    timeout: Annotated[float, _about("Seconds of silence before a turn fails", gt=0)] = 330

    streaming: Annotated[
        bool, _about("CES: use `:streamRunSession`; `false` uses `:runSession`")
    ] = True
    text_streaming: Annotated[bool, _about("CES: stream text as it is written")] = True
    entry_agent: Annotated[
        str, _about("CES: the id or full name of the sub-agent to start with")
    ] = ""
    time_zone: Annotated[str, _about("CES: a time zone's IANA name; the default is the app's")] = ""
    variables: Annotated[dict[str, Any], _about("CES: variables sent with the first input")] = {}
    greeting: Annotated[str, _about("CES: an event sent when a session opens")] = ""
    tool_fakes: Annotated[bool, _about("CES: prefer the tools' configured fakes")] = False
    traces: Annotated[bool, _about("CES: ask for traces (diagnostic information)")] = True
    app_logs: Annotated[bool, _about("CES: let the app log and record these sessions")] = True
    progress_updates: Annotated[bool, _about("CES: ask for progress updates")] = False
    thought_summaries: Annotated[bool, _about("CES: ask for thought summaries")] = False
    dialogflow: Annotated[
        dict[str, Any], _about("CES: sent as `remoteDialogflowQueryParameters`")
    ] = {}
    tools: Annotated[dict[str, Tool], _about("CES: answers for client tools, by name")] = {}

    voice: Annotated[bool, _about("CES: open with a voice call")] = False
    reply_wait: Annotated[
        float, _about("CES: seconds of quiet that end a voice turn in `ask` and `check`", gt=0)
    ] = 3
    http_audio: Annotated[bool, _about("CES: ask for audio over HTTP (unverified)")] = False
    input_encoding: Annotated[Encoding, _about("CES: the microphone's encoding")] = "LINEAR16"
    input_rate: Annotated[
        int, _about("CES: the microphone's sample rate in Hz", ge=8000, le=96_000)
    ] = 16_000
    output_encoding: Annotated[Encoding, _about("CES: the encoding of the agent's speech")] = (
        "LINEAR16"
    )
    output_rate: Annotated[
        int, _about("CES: the sample rate of the agent's speech, in Hz", ge=8000, le=96_000)
    ] = 24_000
    noise_suppression: Annotated[
        Literal["low", "moderate", "high", "very_high"] | None,
        _about("CES: how strongly the service filters the microphone's noise"),
    ] = None

    context_version: Annotated[
        Literal["published", "staging"], _about("Analytics: the data agent's context to use")
    ] = "published"
    stored_conversation: Annotated[
        bool, _about("Analytics: keep the history on the server; needs a data agent")
    ] = False
    thinking: Annotated[
        Literal["fast", "thinking"] | None, _about("Analytics: the thinking mode")
    ] = None
    system_instruction: Annotated[str, _about("Analytics, inline: guidance for the agent")] = ""
    max_billed_bytes: Annotated[
        int,
        _about("Analytics, inline: the most bytes that one query may bill; 0 sets no cap", ge=0),
    ] = 0
    python_analysis: Annotated[bool, _about("Analytics, inline: allow analysis in Python")] = False
    chart_images: Annotated[
        bool, _about("Analytics, inline: ask for charts as SVG too; not in API `v1`")
    ] = False
    looker_url: Annotated[str, _about("Looker: the instance's address")] = ""
    looker_client_id: Annotated[Secret | None, _about("Looker: an API key's id")] = None
    looker_client_secret: Annotated[Secret | None, _about("Looker: that key's secret")] = None
    looker_access_token: Annotated[
        Secret | None, _about("Looker: an access token, in place of an API key")
    ] = None


class Sound(Section, frozen=True):
    output_device: Annotated[str, _about("Part of the speaker's name")] = ""
    input_device: Annotated[str, _about("Part of the microphone's name")] = ""
    headphones: Annotated[bool, _about("Let your voice interrupt the agent")] = False
    volume: Annotated[int, _about("The speaker's volume, in per cent", ge=0, le=100)] = 100
    record_microphone: Annotated[bool, _about("Store what you say, as for a rehearsal")] = False


class JudgeSettings(Section, frozen=True):
    command: Annotated[
        list[str], _about("A program and its arguments, which judges in place of Gemini")
    ] = []
    location: Annotated[
        str, _about("Gemini: the location that replies are sent to, such as `eu`")
    ] = ""
    model: Annotated[str, _about("Gemini: the model's id")] = "gemini-3.1-flash-lite"
    project: Annotated[str, _about("Gemini: the project; the default is the agent's")] = ""
    endpoint: Annotated[str, _about("Gemini: an address to use in place of the service's")] = ""
    trust_endpoint: Annotated[bool, _about("Gemini: send credentials to that `endpoint`")] = False
    timeout: Annotated[
        float, _about("Seconds to wait for a verdict; for Gemini, at most 30", gt=0)
    ] = 30

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.location):
            raise ValueError("a judge needs either a `command`, or a `location` for Gemini")


class Share(Section, frozen=True):
    host: Annotated[str, _about("The address to listen on", min_length=1)] = "127.0.0.1"
    port: Annotated[int, _about("The port; 0 takes any that is free", ge=0, le=65535)] = 0
    public_url: Annotated[str, _about("The address of a proxy or tunnel in front")] = ""
    certificate: Annotated[str, _about("A PEM file, with which HTTPS is served")] = ""
    private_key: Annotated[
        str, _about("The certificate's key, if that is in a file of its own")
    ] = ""
    plain_http: Annotated[bool, _about("Allow HTTP beyond this computer")] = False
    max_turns: Annotated[
        int, _about("The most turns for one Try link, over all visitors", ge=1)
    ] = 200
    max_visitors: Annotated[
        int, _about("The most visitors' sessions that are open at once", ge=1)
    ] = 20
    max_browsers: Annotated[int, _about("The most pages that have one link open at once", ge=1)] = (
        100
    )


class Config(Section, frozen=True):
    default: Annotated[str, _about("The profile that `callboard` opens")] = ""
    theme: Annotated[str, _about("The theme, until one is chosen on the screen")] = ""
    bell: Annotated[bool, _about("Ring when a long turn ends or a tool call waits")] = True
    follow: Annotated[bool, _about("Follow a long answer to its end, past its start")] = False
    pixels: Annotated[bool, _about("Use real pixels for full-screen pictures")] = True
    keys: Annotated[
        dict[str, str], _about("Keys that you have changed, by their [id](keys.md)")
    ] = {}
    sound: Annotated[Sound, _about("Devices and volume")] = Sound()
    judge: Annotated[
        JudgeSettings | None, _about("The judge that `check` asks about expectations in prose")
    ] = None
    share: Annotated[Share, _about("The live page's address and limits")] = Share()
    profiles: Annotated[dict[str, Profile], _about("Agents, by name")] = {}

    @property
    def default_target(self) -> str:
        """What opens when none is named: `default`, a profile of that name, or a lone one."""
        lone = next(iter(self.profiles)) if len(self.profiles) == 1 else "demo:support"
        return self.default or ("default" if "default" in self.profiles else lone)


def default_config_path() -> Path:
    """Return the config's path. It can name commands, so the current folder is not searched."""
    return config_folder() / "config.toml"


def load_config(named: Path | None = None) -> Config:
    path = named or default_config_path()
    if not named and not path.exists():
        return Config()
    config = load_toml(path, Config, lambda document: with_inherited(path, document))
    if config.default and config.default not in config.profiles:
        hint = nearest(config.default, list(config.profiles))
        raise key_error(path, ("default",), f"no such profile. {hint}")
    return config
