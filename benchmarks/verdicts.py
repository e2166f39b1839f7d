"""Measures how often an unedited export, and a comparison, is right on graded answers.

    python -m benchmarks.verdicts FOLDER [--details]

Each JSON file in FOLDER holds a `question`, the `expected` answer in words, and `answers`, each
with its `agent`, its `grade` and the `body` of its chat response. Every right answer is exported,
and checked and compared with every other.
"""

import json
import re
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

import click

from tui.checks.behaviour import behaviours_of
from tui.checks.scenario import to_scenario
from tui.checks.scenario.judging import mismatches
from tui.checks.scenario.reading import read_plan
from tui.compare.differences import differences
from tui.conversation.log import Log
from tui.services.saved import log_from_saved
from tui.services.translate import translator

_NUMBER = re.compile(r"(?<![\w.])(?<!\d{4}[-–])\d+(?:,\d{3})*(?:\.\d+)?(?!\w|\.\d)")
_DATE_OR_CODE = re.compile(r"\d{4}-\d\d-\d\d|[A-Z]+-\d+")
_SPELLED = re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve")


def log_of(question, body):
    values = [{"userMessage": {"text": question}}, *body]
    return Log(log_from_saved(values, at=0, label="graded"), translator)


def key_figures(case):
    """The figures of the expected answer, in order, less dates and those of the question."""
    asked = _NUMBER.findall(case["question"])
    given = _NUMBER.findall(_DATE_OR_CODE.sub("", case["expected"]))
    return [text for text in given if text not in asked and not re.fullmatch(r"(19|20)\d\d", text)]


def spoiled(body, figure, in_rows):
    """The body with a figure changed wherever its text, and perhaps its rows, give it."""
    value, places = float(figure.replace(",", "")), len(figure.partition(".")[2])
    factor = 1.07 if places or value > 20 else (value + 1) / (value or 1)

    def changed(number):
        forms = (number, number * 100) if places else (number,)
        is_it = any((round(abs(n), places) if places else abs(n)) == value for n in forms)
        return number * factor if is_it else number

    def in_number(match):
        number = float(match[0].replace(",", ""))
        decimals = len(match[0].partition(".")[2])
        return match[0] if changed(number) == number else f"{changed(number):.{decimals}f}"

    def in_text(text):
        if not places and 1 < value < len(_SPELLED) - 1:
            text = re.sub(rf"(?i)\b{_SPELLED[int(value)]}\b", _SPELLED[int(value) + 1], text)
        return _NUMBER.sub(in_number, text)

    def in_cell(cell):
        if type(cell) in (int, float):
            return type(cell)(round(changed(cell), 6))
        return in_text(cell) if isinstance(cell, str) else cell

    body, has_changed = json.loads(json.dumps(body)), False
    for message in (each.get("systemMessage", {}) for each in body):
        if (text := message.get("text")) and text.get("textType") != "THOUGHT":
            before, text["parts"] = text["parts"], list(map(in_text, text["parts"]))
            has_changed |= before != text["parts"] and text.get("textType") == "FINAL_RESPONSE"
        for row in message.get("data", {}).get("result", {}).get("data", ()) if in_rows else ():
            row.update({name: in_cell(cell) for name, cell in row.items()})
    return body if has_changed else None


def variants(case, answer):
    """Yield the answer as it is, then with its first key figure changed, each with its kind."""
    yield "right", answer["body"]
    for kind, in_rows in (("changed", True), ("changed in the text alone", False)):
        bodies = (spoiled(answer["body"], figure, in_rows) for figure in key_figures(case)[:1])
        yield from ((kind, body) for body in bodies if body)


def export_faults(recorded, later, folder):
    (folder / "export.toml").write_text(to_scenario("Graded", recorded), "utf-8")
    (turn,) = read_plan(folder / "export.toml", []).turns
    *_, behaviour = behaviours_of(later.conversation.turns)
    return [each.expected for each in mismatches(turn.step.expect, behaviour)]


def compared(*logs):
    left, right = (behaviours_of(log.conversation.turns)[-1] for log in logs)
    return differences(left, right, is_data_agent=True)


def trials(case, folder):
    """Yield each trial's measure, whether its verdict was right, and what it was."""
    right = [answer for answer in case["answers"] if answer["grade"] == "PASS"]
    for first, second in product(right, repeat=2):
        recorded = log_of(case["question"], first["body"])
        for kind, body in variants(case, second):
            if first is second and kind == "right":
                continue
            faults = export_faults(recorded, log_of(case["question"], body), folder)
            note = f"{first['agent']} against {second['agent']}: {faults}"
            yield f"export, {kind}", bool(faults) != (kind == "right"), note
            found = compared(recorded, log_of(case["question"], body))
            note = f"{first['agent']} against {second['agent']}: {found.summary}"
            yield f"compare, {kind}", (found.verdict == "same") == (kind == "right"), note


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--details", is_flag=True, help="List the wrong verdicts.")
def main(folder, details):
    tried, right = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(folder.glob("*.json")):
            for measure, is_right, note in trials(json.loads(path.read_bytes()), Path(scratch)):
                tried[measure] += 1
                right[measure] += is_right
                if details and not is_right:
                    click.echo(f"{path.name}, {measure}, {note}", err=True)
    click.echo("| Later answer | Right verdicts |\n|---|--:|")
    for measure, total in sorted(tried.items()):
        click.echo(f"| {measure} | {right[measure]} of {total}, {right[measure] / total:.0%} |")


if __name__ == "__main__":
    main()
