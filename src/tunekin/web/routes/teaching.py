"""Teaching a tag: the owner's labels, and the suggestions that follow from them."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from tunekin.library.records import tag_key
from tunekin.library.tagging import MIN_EXAMPLES
from tunekin.web.shapes import (
    Body,
    Id,
    TagName,
    Text,
    TheJobs,
    TheLibrary,
    TrackOut,
    present,
    shown,
    track_by_id,
)

router = APIRouter(tags=["teach a tag"])
_LISTED = 100


class LabelIn(Body):
    track: Id
    tag: TagName
    verdict: Literal["confirmed", "rejected"] | None = Field(description="null takes it back.")


class Taught(BaseModel):
    tag: Text
    confirmed: int
    rejected: int


class Suggestion(TrackOut):
    score: float


class Lesson(Taught):
    scored: bool = Field(description="Whether a model scores every track for this tag.")
    needed: int = Field(description="The fewest examples that training takes.")
    examples: list[TrackOut] = Field(description="The newest confirmed tracks, newest first.")
    suggestions: list[Suggestion]
    outcome: Text | None = Field(description="How the last training did on this tag.")


@router.put("/labels", status_code=204)
def set_label(library: TheLibrary, body: LabelIn) -> None:
    """Confirms or rejects a tag, new or known, on a track."""
    track = track_by_id(library, body.track)
    if body.verdict is None:
        library.undo_correction(track, body.tag)
    else:
        (library.confirm if body.verdict == "confirmed" else library.reject)(track, body.tag)


@router.get("/lessons")
def list_lessons(library: TheLibrary) -> list[Taught]:
    """The tags that the owner has confirmed or rejected, the latest first."""
    labels = library.owner.corrections()[::-1]
    counts = Counter((tag_key(label.tag), label.verdict) for label in labels)
    names = {tag_key(label.tag): label.tag for label in labels}
    return [
        Taught(tag=name, confirmed=counts[key, "confirmed"], rejected=counts[key, "rejected"])
        for key, name in names.items()
    ]


@router.get("/lesson")
def get_lesson(
    library: TheLibrary, jobs: TheJobs, tag: TagName, n: Annotated[int, Query(ge=1, le=100)] = 8
) -> Lesson:
    """A tag's examples so far, and the tracks to judge next."""
    labels = library.owner.corrections(tag=tag)[::-1]
    confirmed = [label.audio for label in labels if label.verdict == "confirmed"]
    examples = present(library, library.ids_of(confirmed).tolist()[:_LISTED])
    scored = tag_key(tag) in library.snapshot().tag_columns
    found = library.suggest(tag, n) if (examples or scored) and len(library) else []
    rows = shown(library, [one.track for one in found])
    outcomes = {}
    if report := jobs.result("tags"):
        outcomes = {name: f"Not learned: {why}." for name, why in report.left_out.items()}
        outcomes |= {result.tag: f"Learned: {result.advice}." for result in report.tags}
    return Lesson(
        tag=tag,
        confirmed=len(confirmed),
        rejected=len(labels) - len(confirmed),
        scored=scored,
        needed=MIN_EXAMPLES,
        examples=shown(library, examples),
        suggestions=[
            Suggestion(**dict(row), score=one.score) for row, one in zip(rows, found, strict=True)
        ],
        outcome=next(
            (text for name, text in outcomes.items() if tag_key(name) == tag_key(tag)), None
        ),
    )
