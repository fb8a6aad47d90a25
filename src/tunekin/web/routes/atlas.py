"""The map."""

import asyncio
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from tunekin.library import atlas, scores
from tunekin.library.core import Library
from tunekin.web.shapes import TagName, Text, TheLibrary

router = APIRouter(tags=["map"])
COLOURS = 8


class MapOut(BaseModel):
    """Lists of one length, with an entry for each track."""

    ids: list[int]
    x: list[int] = Field(description="From -10,000 to 10,000.")
    y: list[int]
    shades: list[int] = Field(
        description="By group: a place in `legend`, or -1. By tag: its score in hundredths."
    )
    legend: list[Text] = Field(description="The tags that the shades stand for.")


@router.get("/map")
async def get_map(
    request: Request,
    library: TheLibrary,
    group: Annotated[str, Query(max_length=200)] = "genre",
    tag: TagName | None = None,
) -> MapOut:
    """Every track's place, shaded by the leading tags of a group, or by one tag's score."""
    # Laying the map out takes seconds. Other requests for it wait here, holding no thread.
    turn: asyncio.Lock = request.app.state.map_turn
    async with turn:
        return await run_in_threadpool(_map, library, group, tag)


def _map(library: Library, group: str, tag: str | None) -> MapOut:
    snapshot = library.snapshot()
    if not len(snapshot.ids):
        return MapOut(ids=[], x=[], y=[], shades=[], legend=[])
    if tag:
        legend = [tag]
        shades = np.rint(100 * scores.tag_scores(library, snapshot, tag)[snapshot.ids]).astype(int)
    else:
        leaders, shades = atlas.leading_tags(library, snapshot, group, COLOURS)
        legend = [leader.name for leader in leaders]
    x, y = np.rint(atlas.places(library, snapshot).T * 10_000).astype(int).tolist()
    return MapOut(ids=snapshot.ids.tolist(), x=x, y=y, shades=shades.tolist(), legend=legend)
