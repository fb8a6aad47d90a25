"""A file is replaced whole, as itself, or not at all."""

import errno
import os
import sys

import pytest
from mutagen.flac import FLAC

from tunekin.library.tagwriting import fields, swap

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's own calls")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@linux
def test_owner_permissions_attributes_and_symbolic_links_stay(library, own, tmp_path, predicted):
    link = own / "rock.flac"
    target = link.rename(tmp_path / "target.flac")
    link.symlink_to(target)
    owner = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(target, *owner)
    target.chmod(0o640)
    try:
        os.setxattr(target, "user.rating", b"5")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    library.scan(jobs=1)
    library.write_tags(link, apply=True)
    status = target.stat()
    assert link.is_symlink()
    assert FLAC(target)["tags"] == predicted["tags"]
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (*owner, 0o640)
    assert os.getxattr(target, "user.rating") == b"5"


def test_hard_linked_and_read_only_files_are_left_alone(cli, own, tmp_path, predicted):
    os.link(own / "rock.flac", tmp_path / "shared.flac")
    (own / "techno.flac").chmod(0o444)
    before = contents(own)
    result = cli("write-tags", own / "rock.flac", own / "techno.flac", "--apply")
    assert result.code == 1
    assert "hard links" in result.err
    assert "read-only" in result.err
    assert contents(own) == before


def out_of_room(edited):
    os.truncate(edited.path, 100)
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def spoil_the_audio(edited):
    with edited.path.open("r+b") as file:
        file.seek(-2000, os.SEEK_END)
        file.write(b"spoilt")


def lose_a_field(edited):
    file = FLAC(edited.path)
    del file["artist"]
    file.save()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [(out_of_room, "has room"), (spoil_the_audio, "its audio"), (lose_a_field, "(artist)")],
)
def test_a_faulty_copy_is_thrown_away(library, own, predicted, monkeypatch, fault, reason):
    save = fields.Fields.save
    monkeypatch.setattr(fields.Fields, "save", lambda edited: (save(edited), fault(edited)))
    before = contents(own)
    [change] = library.write_tags(own / "rock.flac", apply=True)
    assert reason in change.skipped
    assert (contents(own), library.owner.writes()) == (before, [])


def test_an_edit_made_meanwhile_wins(library, own, predicted, monkeypatch):
    def edit(source, *_):
        file = FLAC(source)
        file["title"], file["tags"] = "Edited", predicted["tags"]
        file.save()

    monkeypatch.setattr(swap, "_restore_attributes", edit)
    [change] = library.write_tags(own / "rock.flac", apply=True)
    assert "meanwhile" in change.skipped
    assert library.undo_tags() == []
    file = FLAC(own / "rock.flac")
    assert (file["title"], file["tags"]) == (["Edited"], predicted["tags"])


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("step", ["shutil.copystat", "os.listxattr", "os.replace"])
def test_a_kill_leaves_the_file_whole_and_the_work_resumes(
    library, own, predicted, monkeypatch, step
):
    before, tags = contents(own), dict(FLAC(own / "rock.flac"))
    library.close()
    if not (child := os.fork()):
        try:
            monkeypatch.setattr(step, lambda *_, **__: os._exit(9))
            library.write_tags(own / "rock.flac", apply=True)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert before.items() < contents(own).items()
    library.write_tags(apply=True)
    assert contents(own).keys() == before.keys()
    assert FLAC(own / "rock.flac")["tags"] == predicted["tags"]
    library.undo_tags()
    assert dict(FLAC(own / "rock.flac")) == tags
