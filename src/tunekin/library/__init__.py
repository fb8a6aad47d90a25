"""The store, and scanning, searching, playlists, training and tag writing on top of it."""
