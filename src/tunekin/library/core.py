"""`Library`: the public face of a library's folder."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from tunekin.library import index, names, scores, search
from tunekin.library.owner import Label
from tunekin.library.records import (
    Floats,
    Found,
    Ids,
    Kind,
    Match,
    Model,
    Progress,
    Track,
    quiet,
    several,
)
from tunekin.library.store import Store, StrPath

if TYPE_CHECKING:
    from tunekin.library.duplicates import Duplicates
    from tunekin.library.exchange import Imported
    from tunekin.library.scanning import ScanReport
    from tunekin.library.similarity.questions import Question
    from tunekin.library.similarity.report import SimilarityReport
    from tunekin.library.similarity.why import Reason
    from tunekin.library.status import Status
    from tunekin.library.tagging.doubts import Doubt
    from tunekin.library.tagging.report import TagReport
    from tunekin.library.tagging.timeline import Timeline
    from tunekin.library.tagwriting import Change

Query = Track | StrPath
"""A track; or a path, in the library or not; or words from artist and title."""


class Library(Store):
    """A music library, kept in `folder`: by default TUNEKIN_LIBRARY, else the user's data folder.

    Any number of threads and processes may use one library at once.
    """

    def scan(
        self,
        *folders: StrPath,
        whole: bool | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        progress: Progress = quiet,
    ) -> "ScanReport":
        """Analyses what is new or changed in the folders; without any, in those it knows.

        `whole` reads all of each track instead of about eight segments; each folder remembers the
        choice. An exception raised by `progress` stops the scan and keeps what was done.
        """
        from tunekin.library.scanning import scan

        return scan(self, folders, whole=whole, jobs=jobs, cluster=cluster, progress=progress)

    def forget(self, *paths: StrPath) -> int:
        """Takes files or folders out of the library, and returns how many tracks they held.

        The files stay, and so do the owner's labels and answers about them.
        """
        from tunekin.library.ledger import forget

        return forget(self, paths)

    def status(self) -> "Status":
        """Counts of tracks, labels and answers, the models, and every skipped file."""
        from tunekin.library.status import status

        return status(self)

    def resolve(self, query: Query) -> Track:
        """The one track that is meant; else an error that lists the candidates."""
        return query if isinstance(query, Track) else names.resolve(self, query)

    def resolve_all(self, query: StrPath) -> list[Track]:
        """The tracks of a scanned folder or album file, else the one track that is meant."""
        return names.resolve_all(self, query)

    def search(self, words: str, n: int = 50) -> list[Track]:
        """Tracks whose artist and title hold all the words, whatever their case and accents."""
        return names.search(self, words, n)

    def at(self, path: StrPath) -> list[Track]:
        """The tracks of a file, or of all files under a folder."""
        return names.at(self, path)

    def similar(
        self, query: Query, n: int = 10, *, other_artists: bool = False, merge_copies: bool = False
    ) -> list[Match]:
        """The nearest tracks, nearest first, without the query itself.

        With `merge_copies`, copies of one recording share a match.
        """
        return search.similar(self, self.resolve(query), n, other_artists, merge_copies)

    def vector(self, query: Query) -> Floats:
        """A track's place under the current distance."""
        return search.vector(self, self.resolve(query))

    def nearest(self, vector: Floats, n: int) -> tuple[Ids, Floats]:
        """The ids of the tracks nearest to a vector, and their distances."""
        return index.nearest(self.filled(), vector, n)

    def tags(self, query: Query) -> dict[str, float]:
        """Every tag's score in [0, 1], best first. A confirmed tag has 1, a rejected one 0."""
        return next(scores.tags(self, [self.resolve(query)], every=True))

    def shown_tags(self, query: Query) -> dict[str, float]:
        """The tags that reach their thresholds."""
        return next(scores.tags(self, [self.resolve(query)], every=False))

    def tag_scores(self, tag: str) -> Floats:
        """One tag's score for each of `ids()`, with the owner's corrections."""
        snapshot = self.filled()
        return scores.tag_scores(self, snapshot, tag)[snapshot.ids]

    def find(
        self, tags: Sequence[str] | str, without: Iterable[str] = (), n: int = 20
    ) -> list[Found]:
        """The tracks that best fit all of `tags` and none of `without`, best first."""
        return scores.find(self, several(tags), several(without), n)

    def confirm(self, query: Query, tag: str) -> None:
        """Says that a tag fits a track. This outranks the model, and feeds the next training."""
        self.owner.add_labels([Label(self.resolve(query).audio, tag, "confirmed")])

    def reject(self, query: Query, tag: str) -> None:
        """Says that a tag does not fit a track."""
        self.owner.add_labels([Label(self.resolve(query).audio, tag, "rejected")])

    def undo_correction(self, query: Query, tag: str) -> bool:
        """Leaves a tag on a track to the model again. False if it was neither confirmed nor
        rejected."""
        return self.owner.remove_label(self.resolve(query).audio, tag)

    def add_labels(
        self,
        tables: Iterable[StrPath] = (),
        folders: Iterable[StrPath] = (),
        playlists: Iterable[StrPath] = (),
    ) -> list[str]:
        """Stores labels from `path,tags` tables, from the names of the folders inside `folders`,
        and from playlists of examples. Says which rows it left out."""
        from tunekin.library.tagging.sources import add

        return add(self, several(tables), several(folders), several(playlists))

    def drop_labels(self, source: StrPath) -> None:
        """Forgets the labels that a table, folder or playlist gave."""
        from tunekin.library.tagging.sources import drop

        drop(self, source)

    def train_tags(
        self,
        model: Literal["best", "paper"] = "best",
        *,
        file_tags: bool | None = None,
        seed: int = 0,
        progress: Progress = quiet,
    ) -> "TagReport":
        """Learns the owner's tags from all their labels, and scores every track for them."""
        from tunekin.library.tagging.training import train_tags

        return train_tags(self, model=model, file_tags=file_tags, seed=seed, progress=progress)

    def suggest(self, tag: str, n: int = 10) -> list[Found]:
        """The tracks not yet judged that best fit a tag's confirmations and rejections."""
        from tunekin.library.tagging.teaching import suggest

        return suggest(self, tag, n)

    def doubts(self, n: int = 20) -> "list[Doubt]":
        """The labels that the last training most doubted."""
        from tunekin.library.tagging.doubts import doubts

        return doubts(self, n)

    def timeline(self, query: Query) -> "Timeline":
        """Tags along a track, all of which is read."""
        from tunekin.library.tagging.timeline import timeline

        return timeline(self, query)

    def why(self, query: Query, others: Iterable[Query]) -> "list[Reason]":
        """What each of `others` has in common with a track."""
        from tunekin.library.similarity.why import why

        listed: list[Query] = several(others)
        return why(self, self.resolve(query), list(map(self.resolve, listed)))

    def question(self, skipped: Iterable[Sequence[int]] = ()) -> "Question":
        """The three tracks whose odd one out would teach most. `skipped` are trios of track ids."""
        from tunekin.library.similarity.questions import question

        return question(self, skipped)

    def answer(self, first: Query, second: Query, odd: Query) -> int:
        """Stores which of three tracks is the odd one out, and returns the answer's id."""
        from tunekin.library.similarity.questions import answer

        return answer(self, self.resolve(first), self.resolve(second), self.resolve(odd))

    def undo_answer(self, answer_id: int | None = None) -> "Question | None":
        """Takes back an answer, by default the newest, and returns its tracks if all are there."""
        from tunekin.library.similarity.questions import undo

        return undo(self, answer_id)

    def add_triplets(self, table: StrPath) -> list[str]:
        """Stores an `anchor,closer,farther[,weight]` table, and says which rows it left out."""
        from tunekin.library.similarity.tables import add

        return add(self, table)

    def drop_triplets(self, table: StrPath) -> None:
        """Forgets the triplets that a table gave."""
        from tunekin.library.similarity.tables import drop

        drop(self, table)

    def train_similarity(
        self,
        model: Literal["best", "gradient", "svm"] = "best",
        features: Literal["rbm", "pca", "original"] = "rbm",
        *,
        force: bool = False,
        seed: int = 0,
        progress: Progress = quiet,
    ) -> "SimilarityReport":
        """Learns the owner's distance, and adopts it if cross-validation shows a gain, or `force`.

        "gradient" and "svm" are the 2014 paper's learners, and `features` their preprocessing.
        """
        from tunekin.library.similarity.learning import Recipe
        from tunekin.library.similarity.training import train

        return train(self, Recipe(model, features, seed), force=force, progress=progress)

    def similarity_report(self) -> "SimilarityReport | None":
        """The report of the distance in use; None for the default distance."""
        from tunekin.library.similarity.report import current

        return current(self)

    def playlist(self, *seeds: Query, to: Query | None = None, **rules: Any) -> list[Track]:
        """A mix around the seeds, or a path from one to `to`. `rules` are `playlists.Rules`."""
        from tunekin.library import playlists

        return playlists.playlist(self, seeds, to, playlists.Rules(**rules))

    def duplicates(self, *, jobs: int | None = None, progress: Progress = quiet) -> "Duplicates":
        """Groups of tracks that hold one recording. It listens to them, and deletes nothing."""
        from tunekin.library.duplicates import duplicates

        return duplicates(self, jobs=jobs, progress=progress)

    def write_tags(
        self,
        *queries: Query,
        apply: bool = False,
        replace: bool = False,
        progress: Progress = quiet,
    ) -> "list[Change]":
        """Previews, or with `apply` writes, the tags of some tracks or folders, or of all."""
        from tunekin.library.tagwriting import write_tags

        return write_tags(self, queries, apply=apply, replace=replace, progress=progress)

    def undo_tags(self, *queries: Query, progress: Progress = quiet) -> "list[Change]":
        """Restores the fields that still hold what `write_tags` wrote."""
        from tunekin.library.tagwriting import undo_tags

        return undo_tags(self, queries, progress=progress)

    def export(
        self, folder: StrPath, *, force: bool = False, progress: Progress = quiet
    ) -> dict[str, int]:
        """Saves labels, answers, triplets, tags and vectors. Returns each file's number of rows."""
        from tunekin.library.exchange import export

        return export(self, folder, force=force, progress=progress)

    def import_(self, source: StrPath) -> "Imported":
        """Adds the labels, answers and triplets of an exported folder, or of one of its tables."""
        from tunekin.library.exchange import import_

        return import_(self, source)

    def adopt(self, kind: Kind, model: Model | None, progress: Progress = quiet) -> None:
        """Makes a model current, for every track and all or nothing. None is what Tunekin ships."""
        from tunekin.library.models import adopt

        adopt(self, kind, model, progress)

    def go_back(self, kind: Kind, progress: Progress = quiet) -> None:
        """Swaps the current model for the one before it."""
        from tunekin.library.models import go_back

        go_back(self, kind, progress)
