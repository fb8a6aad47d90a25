"""Searching, and what the library knows of one track."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from tunekin.audio import SEGMENT_SECONDS
from tunekin.library.browsing import browse, every_tag, unmodelled
from tunekin.library.owner import Verdict
from tunekin.library.records import tag_key
from tunekin.web.shapes import (
    MOST_TRACKS,
    Body,
    IdList,
    PathId,
    TagName,
    Text,
    TheLibrary,
    TrackOut,
    present,
    shown,
    track_by_id,
)

router = APIRouter(tags=["tracks"])
TagFilter = Annotated[list[TagName], Query(max_length=20, default_factory=list)]


class TagOut(BaseModel):
    name: Text
    group: str = Field(description='Tags that no starter tag names are in the group "yours".')
    threshold: float


class TagScore(TagOut):
    score: float
    verdict: Verdict | None = Field(description="The owner's correction, if any.")


class TrackDetail(TrackOut):
    bpm: float | None
    key: Text
    scores: list[TagScore] = Field(description="Every tag, best first.")


class Neighbour(TrackOut):
    distance: float
    why: Text
    copies: int = Field(description="Further files of the same recording.")


class TimelineOut(BaseModel):
    starts: list[float] = Field(description="Of each segment, in seconds. Silence has none.")
    seconds: float = Field(description="The length of a segment.")
    tags: list[TagOut]
    scores: list[list[float]] = Field(description="For each tag, its score in each segment.")


class Lookup(Body):
    tracks: IdList


@router.get("/tags")
def list_tags(library: TheLibrary) -> list[TagOut]:
    """Every tag that tracks can be searched by."""
    return [TagOut(**tag._asdict()) for tag in every_tag(library)]


@router.get("/tracks")
def search(
    library: TheLibrary,
    tag: TagFilter,
    without: TagFilter,
    q: Annotated[str, Query(max_length=500)] = "",
    n: Annotated[int, Query(ge=1, le=MOST_TRACKS)] = 50,
    skip: Annotated[int, Query(ge=0, le=10**7)] = 0,
) -> list[TrackOut]:
    """Tracks whose artist and title hold the words `q`: by name, or by their fit to the tags."""
    return shown(library, browse(library, q, tag, without, n, skip))


@router.post("/tracks/lookup")
def look_up(library: TheLibrary, body: Lookup) -> list[TrackOut]:
    """Many tracks by id, without those that have left the library."""
    return shown(library, present(library, body.tracks))


@router.get("/tracks/{id}")
def get_track(library: TheLibrary, id: PathId) -> TrackDetail:
    """One track, with every tag's score."""
    track = track_by_id(library, id)
    known = {tag.name: tag for tag in library.vocabulary()}
    corrections = library.owner.corrections(audio=track.audio)
    verdicts = {tag_key(label.tag): label.verdict for label in corrections}
    rows = [
        TagScore(
            **known.get(name, unmodelled(name))._asdict(),
            score=score,
            verdict=verdicts.get(tag_key(name)),
        )
        for name, score in library.tags(track).items()
    ]
    return TrackDetail(
        **dict(shown(library, [track])[0]), bpm=track.bpm, key=track.key, scores=rows
    )


@router.get("/tracks/{id}/similar")
def similar(
    library: TheLibrary,
    id: PathId,
    n: Annotated[int, Query(ge=1, le=100)] = 10,
    other_artists: bool = False,
) -> list[Neighbour]:
    """The nearest tracks, nearest first, and why each is near."""
    track = track_by_id(library, id)
    matches = library.similar(track, n, other_artists=other_artists, merge_copies=True)
    near = [match.track for match in matches]
    return [
        Neighbour(**dict(row), distance=match.distance, why=reason.text, copies=len(match.copies))
        for row, match, reason in zip(
            shown(library, near), matches, library.why(track, near), strict=True
        )
    ]


@router.get("/tracks/{id}/timeline")
def get_timeline(library: TheLibrary, id: PathId) -> TimelineOut:
    """Tags along the track. This reads all of its audio."""
    found = library.timeline(track_by_id(library, id))
    return TimelineOut(
        starts=found.starts.tolist(),
        seconds=SEGMENT_SECONDS,
        tags=[TagOut(**tag._asdict()) for tag in found.tags],
        scores=np.round(found.scores.T.astype(float), 3).tolist(),
    )
