"""Sound. A request names a track by its id, never by a path."""

import os
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse

from tunekin.library import hearing
from tunekin.library.core import Library
from tunekin.library.records import Track
from tunekin.web import ranges
from tunekin.web.shapes import PathId, TheLibrary, readable, track_by_id

router = APIRouter(tags=["audio"], default_response_class=Response)

_AS_THEY_ARE = {
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".oga": "audio/ogg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".webm": "audio/webm",
}
_SOUND: dict[int | str, dict[str, Any]] = {200: {"content": {"audio/*": {}}}}


def _on_disk(library: Library, track_id: int) -> Track:
    track = track_by_id(library, track_id)
    if not (os.access(track.path, os.R_OK) and track.path.is_file()):
        remedy = "check that its drive is plugged in, or scan again"
        raise HTTPException(404, readable(f"Cannot read {track.path}; {remedy}."))
    return track


@router.get("/tracks/{id}/audio", responses=_SOUND)
def get_audio(
    library: TheLibrary,
    id: PathId,
    decode: bool = False,
    range_header: Annotated[str | None, Header(alias="Range")] = None,
) -> Response:
    """The file as it is, if browsers know its kind; else, or with `decode`, WAV. Both seek."""
    track = _on_disk(library, id)
    media_type = _AS_THEY_ARE.get(track.path.suffix.lower())
    if media_type and not (decode or track.span):
        return FileResponse(track.path, media_type=media_type)

    size = hearing.wave_size(track)
    asked = ranges.wanted(range_header, size)
    part = range(size) if asked is None else asked
    if not part:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
    headers = {"Accept-Ranges": "bytes", "Content-Length": str(len(part))}
    if asked:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    pieces = hearing.wave_bytes(track, part)
    first = next(pieces)  # A file that cannot be decoded fails here, while an error can be sent.
    return StreamingResponse(chain([first], pieces), 206 if asked else 200, headers, "audio/wav")


@router.get("/tracks/{id}/excerpt", responses=_SOUND)
def get_excerpt(library: TheLibrary, id: PathId) -> Response:
    """Ten typical seconds as WAV, at the loudness that all excerpts share."""
    return Response(hearing.excerpt(library, _on_disk(library, id)), media_type="audio/wav")
