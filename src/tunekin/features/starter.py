"""Runs the starter network. docs/starter-network.md is its model card."""

from functools import cache

import numpy as np
import onnxruntime
from scipy.special import expit

from tunekin.audio import Floats
from tunekin.features.catalog import WEIGHTS
from tunekin.features.spectra import Spectra

OUTPUTS = ("embedding", "signature", "tag_logits", "noise")


@cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a scan already runs one process a core
    model = (WEIGHTS / "starter.onnx").read_bytes()
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def listen(spectra: Spectra) -> dict[str, Floats]:
    """Each of `OUTPUTS`, with a row a segment. `noise` is the chance that it is not music."""
    even = spectra.mel.shape[2] // 2 * 2
    runs = [_session().run(OUTPUTS, {"mel": mel.T[None, :even]}) for mel in spectra.mel]
    return dict(zip(OUTPUTS, map(np.vstack, zip(*runs, strict=True)), strict=True))


def tag_scores(logits: Floats, noise: Floats) -> Floats:
    scores: Floats = expit(logits) * (1 - noise)
    return scores
