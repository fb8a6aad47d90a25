"""Tags in the music files: what to write (`changes`), where (`fields`), and safely (`swap`)."""

from tunekin.library.tagwriting.changes import Change, undo_tags, write_tags

__all__ = ["Change", "undo_tags", "write_tags"]
