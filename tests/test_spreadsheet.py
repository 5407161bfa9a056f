import csv
import io

import pytest

from glyphlive.errors import BadInput
from glyphlive.spreadsheet import NoHeader, read_rows, write_csv

CLEAN = 'name,note\nZoë,"one, two"\nBob,plain\n'
ROWS = [{"name": "Zoë", "note": "one, two"}, {"name": "Bob", "note": "plain"}]


def cells(data, required=("name", "note"), optional=()):
    data = data.encode() if isinstance(data, str) else data
    return [row.cells for row in read_rows(data, "t.csv", required, optional)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r").encode("mac_roman"),
        "name\tnote\r\nZoë\tone, two\r\nBob\tplain".encode("utf-16"),
        '\ufeff"name","note"\n"Zoë","one, two"\n"Bob","plain"\n',
        "sep=;\nName ;NOTE\nZoë;one, two\n;\nBob;plain\n;;\n",
        f"A report,\n,\n# exported today\n{CLEAN}   \n",
        f"```csv\n{CLEAN}```\n",
        ',note, extra, name,\n, "one, two", 1, Zoë,\n,plain,2,Bob,\n',
        'name,note\nZoë,"one, two"\n\ufeffname,note\nBob,plain\n',
    ],
)
def test_every_way_of_saving_gives_the_same_rows(saved):
    assert cells(saved) == ROWS


def test_a_file_of_one_column_keeps_its_commas_and_an_absent_column_is_empty():
    rows = cells('prompt\nHi, you; there\n"Two\nlines"\n', ["prompt"], ["kind"])
    assert rows == [{"prompt": "Hi, you; there", "kind": ""}, {"prompt": "Two\nlines", "kind": ""}]


@pytest.mark.parametrize(
    ("saved", "error", "message"),
    [
        ("", NoHeader, "is empty"),
        ("name,other\nx,y\n", NoHeader, "no column named `note`"),
        (b"PK\x03\x04", NoHeader, "Save the sheet as CSV"),
        ("name,note,Name\n", BadInput, "two columns are named `name`"),
        ('title\nname,note\nx,"a\nb"\nx,one, two\n', BadInput, "line 5: there are more cells"),
        ('name,note\nx,"never closed\ny,z\n', BadInput, "line 2: a quoted cell"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, error, message):
    with pytest.raises(error, match=message):
        cells(saved)


def test_written_text_is_never_a_formula_and_numbers_stay_numbers():
    written = write_csv([["=1+1", " @x", "\t-2", "+a", "a;=b", -3.5, None]]).decode("utf-8-sig")
    assert next(csv.reader(io.StringIO(written))) == ["'=1+1", "' @x", "'\t-2", "'+a", "a;=b", "-3.5", ""]
    assert '"a;=b",-3.5' in written
