"""The Range header (RFC 9110, section 14), for audio that is decoded while it is sent."""

import re

_ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})", re.IGNORECASE)


def wanted(header: str | None, size: int) -> range | None:
    """The bytes asked for, none if they lie past the end.

    None means the whole: a server may ignore a header that is malformed or has several ranges.
    """
    found = _ONE_RANGE.fullmatch(header or "")
    if not found or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)
