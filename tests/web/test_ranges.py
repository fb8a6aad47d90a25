import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tunekin.web.ranges import wanted


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("bytes=0-499", range(500)),
        ("bytes=9500-", range(9500, 10000)),
        ("bytes=-500", range(9500, 10000)),
        ("Bytes=5-99999", range(5, 10000)),
        ("bytes=-99999", range(10000)),
        ("bytes=10000-", range(0)),
        ("bytes=-0", range(0)),
        *((other, None) for other in (None, "bytes=-", "bytes=5-4", "bytes=0-0,-1", "rows=1-2")),
    ],
)
def test_the_standards_cases(header, expected):
    assert wanted(header, 10000) == expected


@settings(derandomize=True)
@given(st.text() | st.from_regex(r"bytes=\d*-\d*", fullmatch=True), st.integers(1, 10**12))
def test_no_header_reaches_outside_the_file(header, size):
    part = wanted(header, size)
    assert not part or 0 <= part.start < part.stop <= size
