"""The errors that Tunekin expects. Each message is one sentence: the cause and the remedy."""

from collections.abc import Collection


class TunekinError(Exception):
    """Something that the user can put right."""


class UndecodableError(TunekinError):
    """The file was read, but holds nothing to hear. Trying again will not help."""


class UnreadableError(TunekinError):
    """The file could not be read (permissions, a network drive). It may be readable later."""


class TooFewExamplesError(TunekinError):
    """There are too few labels or answers to learn from."""


def check_choice(what: str, name: object, choices: Collection[str]) -> None:
    if name not in choices:
        raise TunekinError(f'There is no {what} "{name}"; choose from {", ".join(choices)}.')
