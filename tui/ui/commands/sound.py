"""Commands for calls and playback."""

from models.errors import InputError
from tui.files import user_path
from tui.ui.commands.sending import paths
from tui.ui.commands.table import command
from tui.ui.desk import Desk


@command("call", "Start or end a call", ces_only=True)
async def call(desk: Desk, _: str) -> None:
    desk.voice.toggle_call()


@command("microphone", "Open or close the microphone", ces_only=True)
async def microphone(desk: Desk, _: str) -> None:
    desk.voice.toggle_microphone()


@command("say PATH", "Speak a WAV file in place of the microphone", ces_only=True, options=paths)
async def say(desk: Desk, name: str) -> None:
    await desk.voice.say(user_path(name))


@command("mute", "Mute the sound, or unmute it", ces_only=True)
async def mute(desk: Desk, _: str) -> None:
    desk.voice.toggle_mute()


@command("pause", "Pause the sound, or let it go on", ces_only=True)
async def pause(desk: Desk, _: str) -> None:
    desk.voice.toggle_pause()


@command("volume +N|-N", "Change the volume by so many per cent", ces_only=True)
async def volume(desk: Desk, step: str) -> None:
    if not (step[:1] in ("+", "-") and step[1:].isdecimal()):
        raise InputError("Give a step, such as +10 or -10.")
    desk.voice.change_volume(int(step))
