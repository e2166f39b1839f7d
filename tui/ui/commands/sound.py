"""Commands for calls and playback."""

from models.errors import InputError
from tui.files import user_path
from tui.ui.commands.context import Context
from tui.ui.commands.sending import paths
from tui.ui.commands.table import command


@command("call", "Start or end a voice call", needs="voice")
async def call(context: Context, _: str) -> None:
    context.view.sound.toggle_call()


@command("microphone", "Open or close the microphone", needs="voice")
async def microphone(context: Context, _: str) -> None:
    context.view.sound.toggle_microphone()


@command("say PATH", "Speak a WAV file in place of the microphone", needs="voice", options=paths)
async def say(context: Context, name: str) -> None:
    await context.view.sound.say(user_path(name))


@command("mute", "Mute the sound, or unmute it", needs="voice")
async def mute(context: Context, _: str) -> None:
    context.view.sound.toggle_mute()


@command("pause", "Pause the sound, or let it go on", needs="voice")
async def pause(context: Context, _: str) -> None:
    context.view.sound.toggle_pause()


@command("volume +N|-N", "Change the volume by so many per cent", needs="voice")
async def volume(context: Context, step: str) -> None:
    if not (step[:1] in ("+", "-") and step[1:].isdecimal()):
        raise InputError("Give a step, such as +10 or -10.")
    context.view.sound.change_volume(int(step))
