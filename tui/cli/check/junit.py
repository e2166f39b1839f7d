"""The results of `check` as JUnit XML: one test case for each scenario."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from tui.cli.check.report import Run
from tui.render.lines import one_line

_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # all that `clean` leaves of them


def to_junit(target: str, runs: Sequence[Run]) -> bytes:
    faults = [run.fault.kind for run in runs if run.fault]
    totals = {
        "name": one_line(target),
        "tests": str(len(runs)),
        "failures": str(len(faults) - faults.count("error")),
        "errors": str(faults.count("error")),
        "time": f"{sum(run.seconds for run in runs):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    ElementTree.SubElement(root, "testsuite", totals).extend(map(_case, runs))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _case(run: Run) -> ElementTree.Element:
    path = one_line(run.plan.path.as_posix())
    names = {"name": one_line(run.plan.title), "classname": path, "file": path}
    case = ElementTree.Element("testcase", names, time=f"{run.seconds:.3f}")
    if fault := run.fault:
        first = fault.mismatches[0]
        tag = "error" if fault.kind == "error" else "failure"
        cause = first.actual if fault.kind == "error" else f"expected {first.expected}"
        message = one_line(f"Turn {run.turns_taken}: {cause}")
        ElementTree.SubElement(case, tag, message=message).text = run.details
    if run.replay:
        ElementTree.SubElement(case, "system-out").text = run.replay
    return case
