"""Runs the starter network. docs/starter-network.md is its model card."""

from functools import cache

import numpy as np
import onnxruntime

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


def hear(mel: Floats) -> list[Floats]:
    """One segment's (bands, frames) -> `OUTPUTS`, with a row for its first 3 s and its last."""
    outputs: list[Floats] = _session().run(OUTPUTS, {"mel": mel.T[None, : mel.shape[1] // 2 * 2]})
    return outputs


def listen(spectra: Spectra) -> dict[str, Floats]:
    """Each of `OUTPUTS`, with a row a segment. `noise` is the chance that it is not music."""
    by_output = zip(*map(hear, spectra.mel), strict=True)
    return {name: np.mean(rows, axis=1) for name, rows in zip(OUTPUTS, by_output, strict=True)}


def tag_scores(logits: Floats, noise: Floats) -> Floats:
    scores: Floats = (1 + np.tanh(logits / 2)) / 2 * (1 - noise)  # the logistic function
    return scores
