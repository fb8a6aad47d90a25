"""A small, seeded composer of synthetic music, for the demo and the tests."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tunekin.audio import SAMPLE_RATE, Floats
from tunekin.audio.encode import encode

NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_MAJOR, _MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)
_STEPS = 8  # eighth notes in a bar of 4/4
_ARTISTS_PER_STYLE = 3


@dataclass(frozen=True)
class Style:
    """A way to play. A pattern is one bar, with an x on each eighth note that is struck."""

    mood: str
    tempos: tuple[int, int]
    minor: bool
    rolloff: float  # the k-th harmonic has amplitude k ** -rolloff
    decay: float  # seconds in which a note falls to 1/e
    drive: float  # gain into a soft clipper
    chords: str
    bass: str
    melody: str
    kick: str = ""
    snare: str = ""
    hat: str = ""


# fmt: off
STYLES = {
    "techno": Style("energetic", (124, 134), True, 1.0, 0.08, 1.5, "...x..x.", ".x.x.x.x",
                    "x.x..x.x", kick="x.x.x.x.", hat=".x.x.x.x"),
    "ambient": Style("calm", (60, 72), False, 3.0, 3.0, 0.3, "x.......", "x.......", "x...x..."),
    "rock": Style("energetic", (104, 118), True, 0.7, 0.5, 5.0, "x.xxx.xx", "xxxxxxxx",
                  "x..x..x.", kick="x...xx..", snare="..x...x.", hat="xxxxxxxx"),
    "classical": Style("calm", (84, 98), False, 1.8, 0.35, 0.3, "x...x...", "x.x.x.x.",
                       "xxxxxxxx"),
}
# fmt: on


@dataclass(frozen=True)
class Piece:
    samples: Floats  # (n,) mono, peaking at 0.8
    rate: int
    bpm: int
    key: str  # as in ID3: "F#" is major, "F#m" minor
    tags: dict[str, str]  # title, artist, album, genre, mood and date


def compose(
    style: str = "techno",
    seed: int = 0,
    seconds: float = 12.0,
    *,
    rate: int = SAMPLE_RATE,
    bpm: int | None = None,
    key: str | None = None,
) -> Piece:
    """Compose a piece in one of `STYLES`. The seed picks the notes, the artist, and the tempo
    and key unless they are given. Each artist has a tone of its own."""
    manner = STYLES[style]
    rng = np.random.default_rng([list(STYLES).index(style), seed])
    bpm = bpm or int(rng.integers(*manner.tempos))
    key = key or NOTES[rng.integers(12)] + "m" * manner.minor
    artist = seed % _ARTISTS_PER_STYLE
    rolloff = manner.rolloff * (0.85 + 0.15 * artist)
    scale = _MINOR if key.endswith("m") else _MAJOR
    tonic = 48 + NOTES.index(key.removesuffix("m"))  # as a MIDI number
    step = 30 / bpm
    mix = np.zeros(round(seconds * rate), np.float32)
    drums = list(zip((manner.kick, manner.snare, manner.hat), _drums(rate, rng), strict=True))
    notes: dict[int, Floats] = {}

    def note(degree: int) -> Floats:
        if degree not in notes:
            pitch = tonic + 12 * (degree // 7) + scale[degree % 7]
            notes[degree] = _tone(pitch, rolloff, manner.decay, rate)
        return notes[degree]

    root = 0
    for index in range(int(seconds / step) + 1):
        bar, beat = divmod(index, _STEPS)
        if beat == 0:  # the tonic in every other bar makes the key plain
            root = int(rng.choice([3, 4, 5])) if bar % 2 else 0
        sounds = [drum for pattern, drum in drums if pattern[beat : beat + 1] == "x"]
        if manner.chords[beat] == "x":
            sounds += [0.15 * note(root + third) for third in (0, 2, 4)]
        if manner.bass[beat] == "x":
            sounds.append(0.3 * note(root - 7))
        if manner.melody[beat] == "x":
            sounds.append(0.25 * note(root + 7 + int(rng.choice([0, 0, 1, 2, 2, 4, 4, 7]))))
        for sound in sounds:
            window = mix[round(index * step * rate) :][: len(sound)]
            window += sound[: len(window)] * (1.0 if beat % 2 == 0 else 0.7)

    mix = np.tanh(manner.drive * mix)
    tags = {
        "title": f"{style.title()} Study {seed + 1}",
        "artist": f"Synthetic {style.title()} Generator {'ABC'[artist]}",
        "album": f"Synthetic {style.title()}",
        "genre": style,
        "mood": manner.mood,
        "date": str(2000 + seed % 25),
    }
    return Piece(mix * (0.8 / np.abs(mix).max()), rate, bpm, key, tags)


def write_collection(
    folder: Path, count: int = 24, seconds: float = 12.0, *, suffix: str = ".flac"
) -> list[Path]:
    """Write `count` tagged pieces as `folder`/STYLE/TITLE, taking the styles in turn."""
    paths = []
    for number in range(count):
        seed, index = divmod(number, len(STYLES))
        style = list(STYLES)[index]
        piece = compose(style, seed, seconds)
        path = folder / style / (piece.tags["title"] + suffix)
        tags = piece.tags | {"BPM": str(piece.bpm), "KEY": piece.key}
        paths.append(encode(path, piece.samples, tags=tags))
    return paths


def _tone(pitch: int, rolloff: float, decay: float, rate: int) -> Floats:
    """One note, read from a table of a single period with no harmonic above 7 kHz."""
    hertz = 440 * 2 ** ((pitch - 69) / 12)
    harmonics = np.arange(1, min(7000, 0.45 * rate) // hertz + 1)
    period = np.fft.irfft(np.r_[0, -1j * harmonics**-rolloff], 2048)
    time = np.arange(round(min(5 * decay, 4) * rate)) / rate
    wave = period[(time * hertz * 2048).astype(int) % 2048] / np.abs(period).max()
    attack, release = time / (0.003 + 0.03 * decay), (time[-1] - time) / (0.1 * decay)
    envelope = np.exp(-time / decay) * np.minimum(1, np.minimum(attack, release))
    return np.asarray(wave * envelope, np.float32)


def _drums(rate: int, rng: np.random.Generator) -> list[Floats]:
    """A kick, a snare and a hi-hat."""
    time = np.arange(rate // 4) / rate
    noise = rng.uniform(-1, 1, len(time))
    kick = np.sin(2 * np.pi * (50 * time + 2 * (1 - np.exp(-time / 0.02)))) * np.exp(-time / 0.06)
    snare = (0.5 * noise + 0.3 * np.sin(2 * np.pi * 190 * time)) * np.exp(-time / 0.05)
    hat = 0.15 * np.diff(noise, prepend=0) * np.exp(-time / 0.02)
    return [drum.astype(np.float32) for drum in (kick, snare, hat)]
