"""The errors that Tunekin expects. Each message is one sentence: the cause and the remedy."""


class TunekinError(Exception):
    """Something that the user can put right."""


class UndecodableError(TunekinError):
    """The file was read, but holds nothing to hear. Trying again will not help."""


class UnreadableError(TunekinError):
    """The file could not be read (permissions, a network drive). It may be readable later."""
