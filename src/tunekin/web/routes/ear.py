"""Odd one out: questions, answers, and what has been learned from them."""

from dataclasses import asdict
from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from tunekin.library.similarity.report import MIN_ANSWERS
from tunekin.web.shapes import (
    Body,
    Id,
    PathId,
    Text,
    TheJobs,
    TheLibrary,
    TrackOut,
    shown,
    track_by_id,
)

router = APIRouter(tags=["odd one out"])


class Asking(Body):
    skipped: list[tuple[Id, Id, Id]] = Field(
        [], max_length=1000, description="Trios that were passed over, or are still open."
    )


class AnswerIn(Body):
    alike: tuple[Id, Id]
    odd: Id

    @model_validator(mode="after")
    def _three_tracks(self) -> Self:
        if len({*self.alike, self.odd}) < 3:
            raise ValueError("an answer names three different tracks")
        return self


class Saved(BaseModel):
    id: int
    answers: int = Field(description="How many the library now holds.")


class Accuracy(BaseModel):
    answers: int
    default_accuracy: float = Field(description="On answers unseen by the learner; chance is 0.5.")
    learned_accuracy: float
    gain_error: float = Field(description="The standard error of their difference.")
    adopted: bool
    verdict: Text


class Attention(BaseModel):
    aspects: dict[str, float] = Field(description="The share of each aspect of the sound.")
    tags: list[Text]
    attends: Text


class Ear(BaseModel):
    answers: int
    needed: int = Field(description="The fewest answers that training takes.")
    accuracy: Accuracy | None = Field(description="Of the last training, adopted or not.")
    attention: Attention | None = Field(description="Of the distance in use, if it was learned.")


@router.post("/questions")
def next_question(library: TheLibrary, body: Asking) -> list[TrackOut]:
    """The three tracks whose odd one out would teach the most. This changes nothing."""
    return shown(library, library.question(body.skipped))


@router.post("/answers", status_code=201)
def save_answer(library: TheLibrary, body: AnswerIn) -> Saved:
    """Saves which track was the odd one out."""
    answer = library.answer(*(track_by_id(library, id) for id in (*body.alike, body.odd)))
    return Saved(id=answer, answers=library.owner.counts()["answers"])


@router.delete("/answers/{id}", status_code=204)
def undo_answer(library: TheLibrary, id: PathId) -> None:
    """Takes an answer back, if it is still there."""
    library.owner.remove_answer(id)


@router.get("/ear")
def get_ear(library: TheLibrary, jobs: TheJobs) -> Ear:
    """How well each distance predicts unseen answers, and what the listener attends to."""
    in_use = library.similarity_report()
    latest = jobs.result("similarity") or in_use
    return Ear(
        answers=library.owner.counts()["answers"],
        needed=MIN_ANSWERS,
        accuracy=Accuracy(**asdict(latest)) if latest else None,
        attention=Attention(**asdict(in_use)) if in_use else None,
    )
