"""A plain sheet of questions and expected answers, as people save it."""

import csv
import io
import json
from datetime import datetime, time
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scenarios.replies import says
from tui.checks.finding import find_cases
from tui.checks.reports.json_form import as_written

CLEAN = 'Question,Expected answer\n"Sales, in all?","1,200"\nCapital?,Paris\n'
CASES = [("Sales, in all?", {"numbers": ["1,200"]}), ("Capital?", {"contains": ["Paris"]})]


def read(name):
    found = find_cases([Path(name)], ())
    assert found.problems == []
    steps = (case.plan.turns[0].step for case in found.cases)
    return [(step.say, as_written(step.expect)) for step in steps]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "QUESTION;EXPECTED_ANSWER\nSales, in all?;1,200\nCapital?;Paris",
        "expectedAnswer\tid\tPrompt\n1,200\t1\tSales, in all?\nParis\t2\tCapital?\n",
        'sep=,\nOur "golden" questions; May\n\n' + CLEAN.replace("\nC", "\n,\n\nC") + ",,\n",
        'Answer, Question, Expected\nx, "Sales, in all?", "1,200"\ny, Capital? , Paris.\n',
        CLEAN.replace("Capital", "Question,Expected answer\nCapital"),
    ],
)
def test_every_spelling_of_a_sheet_gives_the_same_cases(write, text):
    assert read(write("q.csv", text)) == CASES


WORDS = st.text('ab ,;"|\t\né', min_size=1, max_size=12).map(str.strip).filter(bool)


@given(st.lists(WORDS, min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_questions_come_back_as_they_were_saved(questions, separator):
    saved = io.StringIO()
    rows = [("question", "answer"), *((question, "x") for question in questions)]
    csv.writer(saved, delimiter=separator).writerows(rows)
    Path("q.csv").write_bytes(saved.getvalue().encode())
    assert [question for question, _ in read("q.csv")] == questions


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Sales, in all?,12\n", "row 2: it has more cells than the header"),
        ('"Sales?,12\nCapital?,Paris\n', "row 2: a quote is not closed"),
        ("\n", "has a header, but no rows"),
        ("Sales?,12\n,13\n", "row 3: there is an expected answer, but no question"),
        ("All?,1.234.567\nSales?,4.210\n", "row 3: 4.210 could hold thousands or decimals"),
        ('Rate?,"12,5"\nSales?,1.200\n', "row 3: 1.200 could hold thousands or decimals"),
    ],
)
def test_a_doubtful_row_is_named_and_nothing_is_sent(check, write, server, rows, cause):
    refused = check(write("q.csv", f"question,answer\n{rows}"))
    assert (refused.exit_code, cause in refused.stderr, server.requests) == (2, True, [])


@pytest.mark.parametrize(
    ("cell", "reply", "code"),
    [
        ("1.234.567", "It is 1,234,567.", 0),
        ("(84.25)", "It is -84.25.", 0),
        ("(84.25)", "It is 84.25.", 1),
        ("-", "Sorry - no idea.", 4),
        ("#DIV/0!", "It is 7.", 4),
    ],
)
def test_a_cell_as_a_spreadsheet_shows_it(check, write, server, cell, reply, code):
    server.reply(says("Hello."))
    server.reply(says(reply))
    assert check(write("q.csv", f"question,answer\nHi,hello\nSales?,{cell}\n")).exit_code == code


def test_a_workbook_is_read_as_its_author_sees_it():
    book = openpyxl.Workbook()
    book.active.append(["Only notes here"])
    tab = book.create_sheet("Tests")
    for row in (["Golden questions"], [], [None, "Question", "Expected"]):
        tab.append(row)
    for value, shown_as in (
        (0.125, "0.0%"),
        (1 / 3, "0.00"),
        (1200.0, "General"),
        (0.1 + 0.2, "General"),
        (42, "00000"),
        (datetime(2024, 3, 5), "d-mmm-yy"),
        (time(9, 30), "h:mm"),
    ):
        tab.append([None, "Q?", value])
        tab.cell(tab.max_row, 3).number_format = shown_as
    book.save("q.xlsx")
    numbers = [{"numbers": [text]} for text in ("12.5%", "0.33", "1200", "0.3")]
    others = [{"contains": ["00042"]}, {"reply": ["2024-03-05"]}, {"contains": ["09:30"]}]
    assert [expect for _, expect in read("q.xlsx")] == numbers + others


def test_short_answers_are_checked_and_long_ones_need_the_judge(check, write, agent):
    agent(lambda _: "The rate is 12.5% in Paris.")
    rows = "A;12,5%\nB;paris\nC;2.5%\nD;It is an eighth of the whole.\nE;\n"
    done = check(write("q.csv", f"question;answer\n{rows}"), "--format", "json")
    report = json.loads(done.stdout)
    verdicts = [case["verdict"] for case in report["cases"]]
    assert verdicts == ["passed", "passed", "failed", "unjudged"]
    assert [skipped["title"] for skipped in report["skipped"]] == ["E"]


def test_a_second_column_of_expectations_is_not_passed_over(check, write, agent):
    agent(lambda _: "OK")
    done = check(write("q.csv", "Question,Expected SQL,Expected answer\nA,SELECT 1,ok\n"))
    assert (done.exit_code, "not judged  SELECT 1" in done.stdout) == (4, True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("q.csv", "No row names the columns"), ("q.xlsx", "damaged"), ("q.xls", "Save it as .xlsx")],
)
def test_a_file_that_is_no_sheet_of_tests_is_refused(check, write, name, cause):
    refused = check(write(name, "a,b\n1,2\n"))
    assert (refused.exit_code, cause in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("question", "cell", "expected"),
    [
        ("Cost?", "1 250,50 €", {"numbers": ["€1250.50"]}),
        ("Cost?", "1'250", {"numbers": ["1250"]}),
        ("Rate?", "0,125", {"numbers": ["0.125"]}),
        ("Pi?", "3,1416", {"numbers": ["3.1416"]}),
        ("Open?", "TRUE", {"reply": ["TRUE"]}),
        ("When did it open?", "45356", {"reply": ["2024-03-05"]}),
        ("On which day did it open?", "45356", {"reply": ["2024-03-05"]}),
        ("How many came when it opened?", "45356", {"numbers": ["45356"]}),
    ],
)
def test_a_cell_means_what_its_author_meant(write, question, cell, expected):
    assert read(write("q.csv", f"question;answer\n{question};{cell}")) == [(question, expected)]
