import shutil

import pytest

from tunekin.errors import TunekinError


def test_answers_to_its_questions_teach_the_distance(library, taste):
    asked = set()
    for _ in range(50):
        low, middle, high = trio = sorted(library.question(), key=taste.get)
        asked.add(frozenset(trio))
        paired_low = taste[middle] - taste[low] < taste[high] - taste[middle]
        library.answer(*(trio if paired_low else trio[::-1]))
    assert len(asked) == 50
    report = library.train_similarity()
    assert (report.answers, report.adopted) == (50, True)


def test_a_small_library_runs_out_of_questions_and_copies_are_never_compared(library, tmp_path):
    tracks = library.tracks()
    library.forget(*(track.path for track in tracks[4:]))
    (tmp_path / "copies").mkdir()
    shutil.copy(tracks[0].path, tmp_path / "copies")
    library.scan(tmp_path / "copies", jobs=1)
    skipped = [[track.id for track in library.question()], [tracks[5].id, 1, 2]]
    for _ in range(3):
        library.answer(*library.question(skipped))
    with pytest.raises(TunekinError, match="no three different tracks"):
        library.question(skipped)
    assert len(set(library.question())) == 3


def test_an_answer_can_be_taken_back(library):
    first, second = library.tracks()[:3], library.tracks()[3:6]
    older = library.answer(*first)
    library.answer(*second)
    assert library.undo_answer(older) == tuple(first)
    assert library.undo_answer() == tuple(second)
    with pytest.raises(TunekinError, match="no such answer"):
        library.undo_answer()


def test_an_answer_needs_three_recordings(library):
    first, second = library.tracks()[:2]
    with pytest.raises(TunekinError, match="twice"):
        library.answer(first, second, first)
    assert not library.owner.answers()


def test_an_empty_library_has_no_question(tmp_path):
    from tunekin import Library

    with Library(tmp_path) as empty, pytest.raises(TunekinError, match="empty"):
        empty.question()


def test_a_track_that_is_always_skipped_does_not_take_over(library):
    disliked, skipped = library.question()[0], []
    for _ in range(40):
        if disliked in (trio := library.question(skipped)):
            skipped.append([track.id for track in trio])
        else:
            library.answer(*trio)
    assert len(skipped) < 10
