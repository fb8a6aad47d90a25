"""Reads the tables that people bring, and writes tables that a spreadsheet opens safely."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from tunekin.errors import TunekinError
from tunekin.library.files import replacing
from tunekin.library.matching import PathMatcher

T = TypeVar("T")
R = TypeVar("R")

MAX_BYTES = 1 << 30
MAX_ROWS = 5_000_000
_HEADER_WITHIN = 50  # rows
_ENCODINGS = "utf-8 utf-8-sig utf-16 cp1250 cp1251 cp1252 cp932 cp949 gb18030 big5"
_SYNONYMS = {
    "path": ("file", "filename", "file_name", "filepath", "file_path", "location"),
    "tags": ("tag", "labels", "label"),
    "farther": ("further",),
}
_GROUPED = re.compile(r"-?\d{1,3}([.,'])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,234.5 or 1.234,5
# Where a spreadsheet could start a formula, whichever separator it splits the line on.
_FORMULA = r"""(?:^|(?<=[;\t\r\n])){}(?=['"\s]*[=+\-@])"""
_UNGUARDED, _GUARDED = re.compile(_FORMULA.format("")), re.compile(_FORMULA.format("'"))


class NoHeaderError(TunekinError):
    """No row names the required columns."""


@dataclass(frozen=True)
class _Header:
    source: str
    delimiter: str
    row: int
    cells: list[str]
    columns: dict[str, int]


@dataclass(slots=True)
class Row:
    """A row of a table. `index` is its number as a spreadsheet shows it."""

    index: int
    _values: list[str]
    _header: _Header

    def __getitem__(self, column: str) -> str:
        """The cell's text, or "" where the table has no such cell."""
        place = self._header.columns.get(column, len(self._values))
        text = self._values[place].rstrip("\0").strip() if place < len(self._values) else ""
        return _GUARDED.sub("", text) if "'" in text else text

    @property
    def cells(self) -> dict[str, str]:
        return {column: self[column] for column in self._header.columns}

    def number(self, column: str, default: float | None = None) -> float:
        """The cell as a finite number, with a decimal point or comma; `default` if it is empty."""
        text = unicodedata.normalize("NFKC", self[column])
        if not text and default is not None:
            return default
        marks = ".," if self._header.delimiter == ";" else ","
        if re.fullmatch(rf"-?[1-9]\d{{0,2}}[{marks}]\d{{3}}", text):
            raise self.error(
                f"{column} {text!r} could hold thousands or decimals; "
                "leave the separator out, or add a fourth decimal"
            )
        grouped = _GROUPED.fullmatch(text)
        digits = text.replace(grouped[1], "") if grouped else "".join(text.split())
        with suppress(ValueError):
            if math.isfinite(value := float(digits.replace(",", "."))):
                return value
        raise self.error(f"{column} {text!r} is not a number; write it like 1234.5")

    def error(self, reason: str) -> TunekinError:
        return TunekinError(f"{self._header.source}, row {self.index}: {reason}.")


@dataclass(frozen=True)
class Matched(Generic[T]):
    """The rows whose paths all name tracks, and a sentence about each of the others."""

    rows: list[T]
    unmatched: list[str]


def open_text(path: Path) -> io.TextIOWrapper:
    """A person's text file, in whichever encoding it was saved. Line ends are left as they are."""
    import chardet

    try:
        if path.stat().st_size > MAX_BYTES:
            raise TunekinError(f"{path} is larger than {MAX_BYTES >> 20} MB; split it.")
        data = path.read_bytes()
    except OSError as error:
        raise TunekinError(f"Cannot read {path}: {error.strerror}.") from error
    guess = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS.split())
    if guess["encoding"] is None:
        raise TunekinError(f"{path} is not a text file; save it as CSV in UTF-8.")
    return io.TextIOWrapper(io.BytesIO(data), guess["encoding"], "replace", newline="")


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the header that names every `required` column. Names are in lower case."""
    if rows := list(iter_table(path, required, optional)):
        return rows
    raise _no_rows(path)


def iter_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, listing: str = ""
) -> Iterator[Row]:
    """Like `read_table`, but there may be no rows. A last column `listing` takes further cells."""
    text = open_text(path)
    header = _find_header(path, text, required, optional)
    last = max(header.columns.values())
    for index, values in islice(_records(path, text, header.delimiter), header.row, None):
        row = Row(index, values, header)
        if index > MAX_ROWS:
            raise row.error(f"a table may have {MAX_ROWS:,} rows; split it")
        if not "".join(values).strip() or values == header.cells:
            continue
        if header.columns.get(listing) == last:
            values[last:] = [";".join(values[last:])]
        elif "".join(values[len(header.cells) :]).strip():
            raise row.error(
                f"there are more cells than columns; put text that holds {header.delimiter!r} "
                "in double quotes"
            )
        yield row


def read_labels(path: Path, tracks: Mapping[Any, T]) -> Matched[tuple[T, list[str]]]:
    """A `path,tags` table. `tracks` maps each track's path to what stands for it in the result."""

    def convert(row: Row, found: list[T]) -> tuple[T, list[str]]:
        tags = (tag.strip() for tag in re.split(r"[;,|\n]", row["tags"]))
        return found[0], [tag for tag in tags if tag]

    rows = iter_table(path, ("path", "tags"), listing="tags")
    return _match(path, rows, ("path",), tracks, convert)


def read_triplets(path: Path, tracks: Mapping[Any, T]) -> Matched[tuple[T, T, T, float]]:
    """An `anchor,closer,farther[,weight]` table. `tracks` is as for `read_labels`."""

    def convert(row: Row, found: list[T]) -> tuple[T, T, T, float]:
        return found[0], found[1], found[2], weight(row)

    columns = ("anchor", "closer", "farther")
    return _match(path, iter_table(path, columns, ("weight",)), columns, tracks, convert)


def weight(row: Row) -> float:
    """A triplet's weight; 1 where none is given."""
    if (value := row.number("weight", 1.0)) < 0:
        raise row.error("the weight is negative; swap closer and farther instead")
    return value


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write UTF-8 CSV. Text that could pass for a formula gets an apostrophe, which `Row` drops."""
    text = str, Path

    def guard(cells: Iterable[object]) -> list[object]:
        return [_UNGUARDED.sub("'", str(x)) if isinstance(x, text) else x for x in cells]

    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(guard(header))
        writer.writerows(map(guard, rows))


def _records(
    path: Path, text: io.TextIOWrapper, delimiter: str, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    text.seek(0)
    index = 0
    try:
        reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=strict)
        for index, values in enumerate(reader, 1):
            yield index, values
    except csv.Error as error:
        raise TunekinError(
            f"{path}, row {index + 1}: a double quote is unmatched or a cell is too long "
            f'({error}); enclose the whole cell in quotes, and write a quote inside it as "".'
        ) from error


def _find_header(
    path: Path, text: io.TextIOWrapper, required: Sequence[str], optional: Sequence[str]
) -> _Header:
    """The first row that names the required columns, under the separator that makes it do so."""
    known = (*required, *optional)
    for delimiter in ",;\t":
        for index, cells in islice(_records(path, text, delimiter, strict=False), _HEADER_WITHIN):
            names = [cell.strip().casefold() for cell in cells]
            for column in known:
                spellings = [re.sub(r"[\s-]+", "_", name) for name in names]
                if spellings.count(column) > 1:
                    raise TunekinError(f"{path}, row {index}: two columns are named {column}.")
                found = [name for name in (column, *_SYNONYMS.get(column, ())) if name in spellings]
                if found:
                    names[spellings.index(found[0])] = column
            if set(required) <= set(names):
                columns = {name: place for place, name in enumerate(names) if name}
                return _Header(str(path), delimiter, index, cells, columns)
    raise NoHeaderError(
        f"{path} has no header in its first {_HEADER_WITHIN} rows; "
        f"add a row that names the columns {', '.join(required)}."
    )


def _match(
    path: Path,
    rows: Iterable[Row],
    columns: Sequence[str],
    tracks: Mapping[Any, T],
    convert: Callable[[Row, list[T]], R],
) -> Matched[R]:
    matcher = PathMatcher(tracks, path.parent)
    result: Matched[R] = Matched([], [])
    for row in rows:
        found = []
        for column in columns:
            if not (text := row[column]):
                raise row.error(f"{column} is empty; fill it in or delete the row")
            if (track := matcher.find(text)) is None:
                result.unmatched.append(f"row {row.index}: {matcher.explain(text)}")
                break
            found.append(track)
        else:
            result.rows.append(convert(row, found))
    if not result.rows and not result.unmatched:
        raise _no_rows(path)
    if not result.rows:
        raise TunekinError(
            f"No row of {path} matches the library ({result.unmatched[0]}); "
            "scan that music first, or correct the paths."
        )
    return result


def _no_rows(path: Path) -> TunekinError:
    return TunekinError(f"{path} has no rows under its header; add some.")
