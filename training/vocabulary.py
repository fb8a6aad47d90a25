"""One tidy vocabulary from the teachers' two, and the score at which each tag is shown."""

import numpy as np
import torch
from scipy.special import expit, logit

from training.teacher import Teacher

# Tag -> the teachers' tags whose logits are averaged for it. Opinions (beautiful, sexy, catchy,
# weird, experimental) are left out. So are MTT's country and classic, which made the tag worse
# against people's genres on the train split.
CANDIDATES = {
    "genre": {
        "rock": "MSD:rock,MTT:rock",
        "pop": "MSD:pop,MTT:pop",
        "hip hop": "MSD:Hip-Hop",
        "jazz": "MSD:jazz",
        "metal": "MSD:metal,MSD:heavy metal",
        "country": "MSD:country",
        "blues": "MSD:blues",
        "classical": "MTT:classical",
        "electronic": "MSD:electronic,MSD:electronica,MTT:electronic",
        "folk": "MSD:folk",
        "soul": "MSD:soul",
        "r&b": "MSD:rnb",
        "funk": "MSD:funk",
        "punk": "MSD:punk",
        "dance": "MSD:dance",
        "house": "MSD:House",
        "techno": "MTT:techno",
        "electro": "MSD:electro",
        "ambient": "MSD:ambient,MTT:ambient",
        "chillout": "MSD:chillout",
        "new age": "MTT:new age",
        "opera": "MTT:opera",
        "indie": "MSD:indie",
        "indie rock": "MSD:indie rock",
        "indie pop": "MSD:indie pop",
        "alternative": "MSD:alternative,MSD:alternative rock",
        "classic rock": "MSD:classic rock",
        "hard rock": "MSD:hard rock",
        "progressive rock": "MSD:Progressive rock",
        "oldies": "MSD:oldies",
        "easy listening": "MSD:easy listening",
    },
    "mood": {
        "mellow": "MSD:Mellow,MSD:chill",
        "party": "MSD:party",
        "happy": "MSD:happy",
        "sad": "MSD:sad",
        "soft": "MTT:soft,MTT:quiet",
        "loud": "MTT:loud",
        "slow": "MTT:slow",
        "fast": "MTT:fast",
    },
    "instrument": {
        "guitar": "MTT:guitar",
        "acoustic": "MSD:acoustic",
        "piano": "MTT:piano",
        "strings": "MTT:strings",
        "violin": "MTT:violin",
        "cello": "MTT:cello",
        "harp": "MTT:harp",
        "harpsichord": "MTT:harpsichord",
        "flute": "MTT:flute",
        "sitar": "MTT:sitar",
        "synth": "MTT:synth",
        "drums": "MTT:drums",
        "beat": "MTT:beat,MTT:beats",
    },
    "voice": {
        "female vocals": "MSD:female vocalists,MTT:female,MTT:woman",
        "male vocals": "MTT:male,MTT:man,MTT:male vocal",
        "choir": "MTT:choir,MTT:choral",
        "instrumental": "MSD:instrumental",
    },
    "decade": {decade: f"MSD:{decade}" for decade in ("60s", "70s", "80s", "90s", "00s")},
}
GROUPS = {tag: group for group, tags in CANDIDATES.items() for tag in tags}
# Last.fm's listeners seldom tag a mood or a decade, so even clear cases get a small probability.
_LOWEST_THRESHOLD = {"genre": 0.1, "instrument": 0.1, "voice": 0.1, "decade": 0.05, "mood": 0}
_LEAST_AGREEMENT = 0.85
_FEWEST_TRACKS = 5


def merged_logits(msd: torch.Tensor, mtt: torch.Tensor) -> torch.Tensor:
    """The teachers' embeddings -> (rows, candidates). An affine map."""
    columns = {}
    for name, embedding in (("MSD", msd), ("MTT", mtt)):
        teacher = Teacher(name)
        columns |= zip(
            (f"{name}:{t}" for t in teacher.tags), teacher.logits(embedding).T, strict=True
        )
    sources = [CANDIDATES[group][tag].split(",") for tag, group in GROUPS.items()]
    return torch.stack([sum(columns[s] for s in names) / len(names) for names in sources], 1)


def thresholds(track_logits: np.ndarray, agreement: np.ndarray) -> dict[str, float]:
    """The logit at which each tag is shown, for the tags that the network can hear.

    It maximises the F-score that the network expects of itself over the training tracks, taking
    its outputs as probabilities. A tag is dropped where it follows the teachers badly
    (`agreement` is the correlation on held-out patches), or is almost never sure.
    """
    chosen = {}
    for tag, logits, follows in zip(GROUPS, track_logits.T, agreement, strict=True):
        chances = np.sort(expit(logits))[::-1]
        f_scores = 2 * chances.cumsum() / (np.arange(1, len(chances) + 1) + chances.sum())
        threshold = max(chances[f_scores.argmax()], _LOWEST_THRESHOLD[GROUPS[tag]])
        shown = (chances >= threshold).sum()
        kept = follows >= _LEAST_AGREEMENT and shown >= _FEWEST_TRACKS
        verdict = "" if kept else ", dropped"
        print(f"{tag}: agreement {follows:.2f}, {shown} tracks over {threshold:.2f}{verdict}")
        if kept:
            chosen[tag] = float(logit(threshold))
    return chosen
