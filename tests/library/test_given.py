from tunekin.library.similarity import tables
from tunekin.library.tagging import sources


def test_rereading_a_table_keeps_what_it_gave_about_a_renamed_file(library, own, inline_workers):
    labels, triplets = own / "labels.csv", own / "triplets.csv"
    labels.write_text("path,tags\nrock.flac,loud\nambient.flac,calm\n")
    triplets.write_text(
        "anchor,closer,farther\n"
        "rock.flac,techno.flac,ambient.flac\n"
        "ambient.flac,classical.flac,techno.flac\n"
    )

    def read():
        unmatched = sources.add(library, [labels], [], []) + tables.add(library, triplets)
        given = sorted((label.audio, label.tag) for label in library.owner.labels())
        return len(unmatched), given, sorted(library.owner.triplets())

    _, *before = read()
    (own / "rock.flac").rename(own / "other name.flac")
    library.scan(jobs=1)
    assert read() == (2, *before)
    assert [len(rows) for rows in before] == [2, 2]
