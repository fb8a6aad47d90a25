"""Playlists: which tracks may play (`rules`), in what order (`ordering`), and the file (`m3u`)."""

from tunekin.library.playlists.m3u import m3u8, save
from tunekin.library.playlists.ordering import playlist
from tunekin.library.playlists.rules import Rules

__all__ = ["Rules", "m3u8", "playlist", "save"]
