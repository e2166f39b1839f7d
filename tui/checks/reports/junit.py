"""A run as JUnit XML, with one test case for each case."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tui.checks.reports.text import fault_line, fault_text, replay_command, tally, unjudged_text
from tui.checks.results import Result, Run
from tui.render.lines import clean, one_line

_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # all that `clean` leaves of them


def to_junit(run: Run) -> bytes:
    cases = list(map(_of_result, run.results))
    for skipped in run.skipped:
        cases.append(_case(skipped.title, skipped.path))
        SubElement(cases[-1], "skipped", message=one_line(skipped.reason))
    if run.problem:  # so that a part of a run never looks like a suite that passed
        cases.append(Element("testcase", name="The run as a whole", classname="callboard"))
        message = one_line(run.problem.partition("\n")[0])
        SubElement(cases[-1], "error", message=message).text = clean(run.problem)
    totals = {"name": one_line(run.target), "tests": str(len(cases)), "time": f"{run.seconds:.3f}"}
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        totals[name] = str(sum(case.find(tag) is not None for case in cases))
    root = Element("testsuites", {key: totals[key] for key in totals if key != "skipped"})
    SubElement(root, "testsuite", totals).extend(cases)
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _case(title: str, path: Path) -> Element:
    file = one_line(path.as_posix())
    return Element("testcase", name=one_line(title), classname=file, file=file)


def _of_result(result: Result) -> Element:
    plan, shown = result.case.plan, result.shown
    case = _case(plan.title, plan.path)
    case.set("time", f"{result.seconds:.3f}")
    if result.accepted and result.unjudged:
        message = f"Not judged: {one_line(result.unjudged[0].reason)}"
        SubElement(case, "skipped", message=message).text = unjudged_text(result)
    if shown.fault:
        # Maven Surefire's flakyFailure tells of a fault without failing the test.
        tag = "error" if result.verdict == "error" else "failure"
        flaky = f"Flaky: {tally(result)}. " if result.verdict == "flaky" else ""
        message = flaky + fault_line(shown)
        fault = SubElement(case, "flakyFailure" if result.accepted else tag, message=message)
        fault.text = fault_text(plan, shown)
    if replay := replay_command(shown):
        SubElement(case, "system-out").text = replay
    return case
