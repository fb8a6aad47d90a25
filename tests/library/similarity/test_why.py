from dataclasses import replace


def test_names_the_tags_and_traits_that_two_tracks_share(library):
    track, sibling, stranger = map(
        library.resolve, ("techno study 1", "techno study 2", "ambient study 1")
    )
    library.confirm(track, "warehouse")
    library.confirm(sibling, "warehouse")
    near, far = library.why(replace(track, bpm=128), [replace(sibling, bpm=126), stranger])
    assert near.tags[0] == "warehouse"
    assert near.text.startswith("both warehouse")
    assert "similar tempo (128 and 126 BPM)" in near.text
    assert not {"warehouse", "timbre", "rhythm"} & {*far.tags, *far.traits}


def test_a_track_shares_its_aspects_with_itself(library):
    [reason] = library.why("rock study 1", ["rock study 1"])
    assert len({"rhythm", "timbre", "harmony", "dynamics"} & set(reason.traits)) == 2


def test_similar_says_why(cli):
    rows = cli("similar", "rock study 1", "-n", "2", "--why", "--json").json
    assert "similar" in rows[0]["why"]
