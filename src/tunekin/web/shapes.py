"""What the routes share: their access to the library, and a track as JSON."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import numpy as np
from fastapi import Depends, HTTPException, Path, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from tunekin.errors import TunekinError
from tunekin.library import scores
from tunekin.library.core import Library
from tunekin.library.records import Floats, Track
from tunekin.web.jobs import Jobs

MOST_TRACKS = 1000
"""In one request or response."""


def readable(text: object) -> str:
    """JSON cannot hold the bytes of a file name that is not UTF-8."""
    return str(text).encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(readable)]
TagName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Id = Annotated[int, Field(ge=1, lt=2**53)]
IdList = Annotated[list[Id], Field(max_length=MOST_TRACKS)]


class Body(BaseModel):
    """A request's JSON. A misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    detail: str = Field(description="One sentence: the cause and the remedy.")


class TrackOut(BaseModel):
    id: int
    title: Text = Field(description="The file's name, where its tags give no title.")
    artist: Text
    album: Text
    year: int | None
    duration: float = Field(description="In seconds.")
    path: Text
    tags: list[Text] = Field(description="Those that reach their thresholds, best first.")
    sleeve: list[int] = Field(
        description="Three angles in degrees, near for tracks that are alike."
    )


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheLibrary = Annotated[Library, Depends(_library)]
TheJobs = Annotated[Jobs, Depends(_jobs)]
PathId = Annotated[int, Path(ge=1, lt=2**53)]


def track_by_id(library: Library, track_id: int) -> Track:
    try:
        return library.track(track_id)
    except TunekinError as error:
        raise HTTPException(404, str(error)) from None


def present(library: Library, ids: Sequence[int]) -> list[Track]:
    """The tracks with these ids, in this order, without those that have left the library."""
    wanted = np.array(ids, np.int64)
    return library.tracks(wanted[np.isin(wanted, library.ids(), kind="table")])


def shown(library: Library, tracks: Sequence[Track]) -> list[TrackOut]:
    if not tracks:
        return []
    sound = library.blocks("default", [track.id for track in tracks])
    across, up = np.hsplit(sound @ _directions(sound.shape[1]), 2)
    sleeves = np.degrees(np.arctan2(up, across)).astype(int) % 360
    return [
        TrackOut(
            id=track.id,
            title=track.title or track.path.stem,
            artist=track.artist,
            album=track.album,
            year=track.year,
            duration=track.duration,
            path=str(track.path),
            tags=list(tags),
            sleeve=sleeve,
        )
        for track, tags, sleeve in zip(
            tracks, scores.tags(library, tracks, every=False), sleeves.tolist(), strict=True
        )
    ]


@cache
def _directions(width: int) -> Floats:
    return np.random.default_rng(0).standard_normal((width, 6), np.float32)
