"""Copy musicnn's checkpoints into NumPy files. Runs in the teachers' own environment."""

import sys
from pathlib import Path

import musicnn
import numpy as np
import tensorflow as tf
from musicnn import configuration

for name, tags in (("MSD", configuration.MSD_LABELS), ("MTT", configuration.MTT_LABELS)):
    reader = tf.compat.v1.train.NewCheckpointReader(f"{musicnn.__path__[0]}/{name}_musicnn/")
    arrays = {key: reader.get_tensor(key) for key in reader.get_variable_to_shape_map()}
    np.savez(Path(sys.argv[1]) / f"{name}.npz", tags=tags, **arrays)
