"""What the library holds, and the work that runs in the background."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from tunekin.library.records import Kind, Progress
from tunekin.web.jobs import JobKind
from tunekin.web.shapes import Text, TheJobs, TheLibrary, readable

router = APIRouter(tags=["status"])
PathText = Annotated[str, BeforeValidator(readable)]


class _Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class JobOut(_Record):
    running: bool
    task: Text
    done: int
    total: int = Field(description="0 while it is not known.")
    seconds_left: float | None
    error: Text | None


class Activity(BaseModel):
    library: PathText
    tracks: int
    revision: int = Field(description="Grows whenever tracks or models change.")
    jobs: dict[JobKind, JobOut] = Field(description="The latest of each kind on this server.")


class SkippedOut(_Record):
    path: PathText
    reason: Text


class ModelOut(_Record):
    created: float = Field(description="In seconds since 1970.")
    summary: Text


class StatusOut(_Record):
    library: PathText
    folders: list[PathText]
    tracks: int
    missing: int
    outdated: int
    labels: int
    answers: int
    features: str
    models: dict[Kind, ModelOut | None] = Field(description="null is what Tunekin ships.")
    skipped: list[SkippedOut]


@router.get("/activity")
def get_activity(library: TheLibrary, jobs: TheJobs) -> Activity:
    """The progress of scans and trainings. Cheap enough to ask every second."""
    # Jobs first: once one has ended, the counts below include all that it did.
    latest = {kind: JobOut.model_validate(job) for kind, job in jobs.latest.items()}
    return Activity(
        library=str(library.folder), tracks=len(library), revision=library.revision, jobs=latest
    )


@router.get("/status")
def get_status(library: TheLibrary) -> StatusOut:
    """Counts, folders, models, and every skipped file with its reason."""
    return StatusOut.model_validate(library.status())


@router.post("/jobs/{kind}", status_code=202)
def start_job(library: TheLibrary, jobs: TheJobs, kind: JobKind) -> Activity:
    """Scans the known folders, or trains, in the background, unless that is under way."""

    def work(progress: Progress) -> object:
        if kind == "scan":
            return library.scan(progress=progress)
        if kind == "similarity":
            return library.train_similarity(progress=progress)
        return library.train_tags(progress=progress)

    jobs.start(kind, work)
    return get_activity(library, jobs)
