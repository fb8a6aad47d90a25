"""Finds tracks that hold one recording.

Stored features name the pairs worth a listen (`candidates`, `neighbours`). Their files are then
decoded and compared (`relations`, `listening`), and gathered into `groups`.
"""

from tunekin.library.duplicates.groups import Copy, Duplicates, duplicates

__all__ = ["Copy", "Duplicates", "duplicates"]
