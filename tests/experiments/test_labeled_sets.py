import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.io.labeled import read_labeled
from core.io.tables import encode_table
from core.task import UNATTENDED


def read(folder, text, label_column=None):
    (folder / "in").mkdir(exist_ok=True)
    for name in ("a.png", "b c.png"):
        (folder / "in" / name).touch()
    (folder / "Labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_labeled(folder, label_column=label_column, features=["mean"], task=UNATTENDED)


@pytest.mark.parametrize(
    "text",
    [
        "file,label,group\nin/a.png,high,p1\nin/b c.png,low,p2\n",
        "\ufeffFile;Label;Patient ID\r\nin\\a.png;high;P1\r\n;;\r\nin\\b c.png; low ;P2",
        'Grades by label\n\n"file"\t"class"\t"group"\n"in/a.png"\thigh\tp1\nin/b c.png\tlow\tp2\n',
        "sep=;\n;file;label;group;\n;in/a.png;high;p1;\n;in/b c.png;low;p2;\n;in/a.png;HIGH;p1;\n",
        "file, label, group\rin/a.png, high, p1\rin/b c.png, low, p2\rTotal: 2\r",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    cases = read(tmp_path, text).cases
    assert [(case.source.name, case.label, case.group) for case in cases] == [
        ("a.png", "high", "p1"),
        ("b c.png", "low", "p2"),
    ]


def test_a_named_column_and_rows_without_a_label(tmp_path):
    found = read(
        tmp_path, "file,label,WHO grade\nin/a.png,x,4\nin/b c.png,x,unknown\n", "who Grade"
    )
    assert [case.label for case in found.cases] == ["4"]
    assert "left out 1 without a label (line 3)" in found.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,kind\nin/a.png,high\n", "no column named label"),
        ("file,label\nin/z.png,high\n", "line 2 names in/z.png, which does not exist"),
        ("file,label\nin/a.png,high\nin/a.png,low\n", "line 3 labels in/a.png as low"),
        ("file,label\nin/a.png,high, or low\n", "line 2 has more cells"),
        ("file,label,Label\nin/a.png,high,low\n", "two columns are named label"),
        ("label;mean\nhigh;1,234\n", "line 2 has '1,234' for mean"),
        ("file,label\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.integers(-999, 999))
def test_written_text_is_never_a_formula_and_numbers_stay_numbers(text, number):
    content = encode_table([("head", text, number)]).decode("utf-8-sig")
    ((_, cell, value),) = csv.reader(io.StringIO(content, newline=""))
    assert cell in (text, f"'{text}")
    assert not cell.startswith(("=", "+", "-", "@"))
    assert int(value) == number
