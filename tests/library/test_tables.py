import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.errors import TunekinError
from tunekin.library import tables
from tunekin.library.tables import read_labels, read_table, read_triplets, write_csv

TRACKS = {"/m/Björk/Jóga.mp3": 0, "/m/b, c.mp3": 1, "/m/d.mp3": 2}
CLEAN = 'path,tags\nBjörk/Jóga.mp3,calm;Pop/Rock\n"b, c.mp3",fröhlich\n'
HEAD = "anchor;closer;farther;weight\n"
TRIPLET = "d.mp3;b, c.mp3;Jóga.mp3;"


@pytest.fixture
def table(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CLEAN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        ("My labels, 2024\n\n" + CLEAN.replace("\n", "\r\n \r\n,\r\n"), "utf-8"),
        ('sep=;\nTAGS ;File Name\n"calm, Pop/Rock";Björk\\Jóga.mp3\nfröhlich;b, c.mp3', "utf-8"),
        ("path\ttags\nC:\\M\\Björk\\Jóga.mp3\tcalm|Pop/Rock\nb, c.mp3\tfröhlich\n", "utf-16"),
        ('path, tags\nJóga.mp3, calm, Pop/Rock\npath, tags\n"b, c.mp3", fröhlich,\n', "utf-8"),
    ],
)
def test_labels_read_the_same_however_they_are_saved(table, text, encoding):
    labels = read_labels(table(text, encoding), TRACKS)
    assert labels.rows == [(0, ["calm", "Pop/Rock"]), (1, ["fröhlich"])]
    assert labels.unmatched == []


def test_unmatched_rows_are_reported(table):
    labels = read_labels(table(CLEAN + "\ngone.mp3,x\n"), TRACKS)
    assert labels.unmatched == ["row 5: 'gone.mp3' is not in the library"]


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("", 1),
        ("2", 2),
        ("1,5", 1.5),
        ("0.125", 0.125),
        *((text, 1234.5) for text in ("1 234,5", "1,234.5", "1.234,5")),
    ],
)
def test_weights(table, text, weight):
    assert read_triplets(table(HEAD + TRIPLET + text), TRACKS).rows == [(2, 1, 0, weight)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        (TRIPLET, "columns anchor, closer, farther"),
        (HEAD, "no rows"),
        ("PK\x03\x04\0\0\0\0" * 9, "not a text file"),
        ("anchor;closer;farther;Closer\n", "row 1: two columns are named closer"),
        (HEAD + TRIPLET + "1.200", "row 2: weight '1.200' could hold thousands"),
        (HEAD + TRIPLET + "nan", "row 2: weight 'nan' is not a number"),
        (HEAD + TRIPLET + "-1", "row 2: the weight is negative"),
        (HEAD + TRIPLET + "1;x", "row 2: there are more cells"),
        (HEAD + "\nd.mp3;;d.mp3", "row 3: closer is empty"),
        (HEAD + '"' + TRIPLET + "\n" + TRIPLET, "row 2: a double quote is unmatched"),
        (HEAD + "x;y;z", "No row"),
    ],
)
def test_faults_are_named(table, text, message):
    with pytest.raises(TunekinError, match=re.escape(message)):
        read_triplets(table(text), TRACKS)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS"])
def test_limits(table, monkeypatch, limit):
    monkeypatch.setattr(tables, limit, 2)
    with pytest.raises(TunekinError, match="split it"):
        read_labels(table(CLEAN), TRACKS)


@settings(derandomize=True, deadline=None)
@given(st.text("=+-@'\";,\t\n é1").map(str.strip))
def test_written_text_is_no_formula_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(path, ["text", "number"], [[text, -1.5]])
    [row] = read_table(path, ["text", "number"])
    assert (row["text"], row.number("number")) == (text, -1.5)
    for delimiter in ",;\t":
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for line in csv.reader(file, delimiter=delimiter) for cell in line]
        assert not [cell for cell in cells if cell != "-1.5" and re.match(r"\s*[=+\-@]", cell)]


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=40) | st.text('",;\n\0d.mp3').map(str.encode))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(b"path,tags\nd.mp3,x\n" + data)
    try:
        outcome = read_labels(path, TRACKS).rows[0] == (2, ["x"])
    except TunekinError as error:
        outcome = str(path) in str(error)
    assert outcome
