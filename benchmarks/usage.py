"""What a process and its children use."""

import re
from contextlib import suppress
from pathlib import Path

import psutil


def cpu_seconds(process):
    return _total(process, lambda member: sum(member.cpu_times()[:2]))


def peak_megabytes(process):
    return _total(process, _peak_kilobytes) / 1024


def resident_megabytes(process):
    return _total(process, lambda member: member.memory_info().rss) / 2**20


def _peak_kilobytes(process):
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text("utf-8"))
    return int(peak[1]) if peak else 0


def _total(process, measure):
    total = 0
    with suppress(psutil.Error, OSError):  # it has just ended
        for member in (process, *process.children(recursive=True)):
            total += measure(member)
    return total
