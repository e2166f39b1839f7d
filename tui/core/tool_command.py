"""Runs what the config names: a tool's command or URL, or the judge's command."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress

from models.errors import BackEndError
from models.inputs import ToolCall
from models.values import to_json_bytes
from tui.answer_json import ANSWER_LIMIT
from tui.config import Tool
from tui.conversation.state import Conversation
from tui.files import user_path
from tui.interpreter import user_environment

COMPLAINT_BYTES = 400  # the end of standard error, shown when the command fails


async def run_back_end(tool: Tool, call: ToolCall, conversation: Conversation) -> str:
    """Give a tool call to the tool's URL or command, and return the output."""
    if tool.url:
        from tui.services.tool_url import post_call

        return await post_call(tool, call)
    given = {"name": call.name, "id": call.id, "args": call.args}
    given |= {"session": conversation.start.remote_id, "variables": conversation.variables}
    name = f"The command for {call.name}"
    return await run_program(name, tool.command, to_json_bytes(given), tool.timeout)


async def run_program(name: str, command: Sequence[str], given: bytes, timeout: float) -> str:
    """Run a command with no shell, give it a line on standard input, and return its output."""
    program, *arguments = command
    subject = f"{name} ({program})"
    try:
        process = await _start(program, arguments)
    except (OSError, ValueError, RuntimeError) as error:
        raise BackEndError(subject, "did not start", f"{error}.") from error

    assert process.stdin and process.stdout and process.stderr
    process.stdin.write(given + b"\n")
    process.stdin.close()
    complaint = asyncio.create_task(_ending(process.stderr))
    try:
        async with asyncio.timeout(timeout):
            output = await _within_limit(process.stdout)
            if output is None:
                raise BackEndError(subject, f"printed more than {ANSWER_LIMIT >> 20} MB")
            if status := await process.wait():
                raise BackEndError(subject, f"failed with status {status}", await complaint)
            return output.decode("utf-8-sig")
    except TimeoutError:
        raise BackEndError(subject, f"was stopped after {timeout:g} s") from None
    except UnicodeDecodeError:
        raise BackEndError(subject, "did not print UTF-8 text") from None
    finally:
        await _stop(process, complaint)


async def _start(program: str, arguments: Sequence[str]) -> Process:
    starting = asyncio.create_task(
        asyncio.create_subprocess_exec(
            user_path(program) if program.startswith("~") else program,
            *arguments,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env={k: v for k, v in user_environment().items() if k != "CALLBOARD_ACCESS_TOKEN"},
            start_new_session=True,  # away from the terminal, and its children stop with it
        )
    )
    try:
        # If asyncio is cancelled here, it leaves the command's children running and waits for them.
        return await asyncio.shield(starting)
    except asyncio.CancelledError:
        with suppress(OSError, ValueError):
            process = await starting
            assert process.stderr
            await _stop(process, asyncio.create_task(_ending(process.stderr)))
        raise


async def _within_limit(stream: asyncio.StreamReader) -> bytes | None:
    try:
        await stream.readexactly(ANSWER_LIMIT + 1)
    except asyncio.IncompleteReadError as ended:
        return ended.partial
    return None


async def _ending(stream: asyncio.StreamReader) -> str:
    kept = b""
    while chunk := await stream.read(1 << 16):
        kept = (kept + chunk)[-COMPLAINT_BYTES:]
    return kept.decode("utf-8", "replace").strip()


async def _stop(process: Process, complaint: asyncio.Task[str]) -> None:
    assert process.stdin and process.stdout
    process.stdin.close()
    output = process.stdout
    if process.returncode is None or not output.at_eof():
        with suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
    with suppress(TimeoutError):  # asyncio closes the pipes only once they are read to the end
        async with asyncio.timeout(1):
            await _ending(output)
            await complaint
            await process.wait()
