"""Playlists. The page keeps the list; the server makes one, or writes one out."""

import math

from fastapi import APIRouter, Response
from pydantic import Field

from tunekin.library import playlists
from tunekin.web.shapes import (
    Body,
    Id,
    IdList,
    TagName,
    TheLibrary,
    TrackOut,
    present,
    shown,
    track_by_id,
)

router = APIRouter(tags=["playlists"])


class Recipe(Body):
    seeds: IdList = Field([], description="Without any, the best fit to the tags is one.")
    to: Id | None = Field(None, description="Makes a path from the one seed to this track.")
    count: int | None = None
    minutes: float | None = None
    tags: list[TagName] = Field([], max_length=20, description="Tracks with all come first.")
    without: list[TagName] = Field([], max_length=20, description="Tracks with any are left out.")
    among: IdList | None = Field(None, description="Only these tracks, whatever their length.")


class Export(Body):
    tracks: IdList
    name: str = Field("", max_length=200)


@router.post("/playlists")
def make_playlist(library: TheLibrary, body: Recipe) -> list[TrackOut]:
    """A mix around the seeds, or a path between two tracks. Nothing is stored."""
    rules = playlists.Rules(
        **body.model_dump(exclude={"seeds", "to"}),
        seconds=None if body.among is None else (0, math.inf),
    )
    seeds = [track_by_id(library, seed) for seed in body.seeds]
    to = track_by_id(library, body.to) if body.to else None
    return shown(library, playlists.playlist(library, seeds, to, rules))


@router.post(
    "/playlists/m3u8",
    response_class=Response,
    responses={200: {"content": {"audio/x-mpegurl": {}}}},
)
def export_playlist(library: TheLibrary, body: Export) -> Response:
    """These tracks, in this order, as M3U8 with absolute paths."""
    text = playlists.m3u8(library, present(library, body.tracks), name=body.name)
    return Response(text, media_type="audio/x-mpegurl")
