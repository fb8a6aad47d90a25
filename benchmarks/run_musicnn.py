"""Log-mel patches -> musicnn's embeddings, by its own code. Runs in the teachers' environment."""

import sys
import time

import musicnn
import numpy as np
import tensorflow.compat.v1 as tf
from musicnn import models

tf.disable_eager_execution()
patches = np.load(sys.argv[1])
with tf.name_scope("model"):
    given = tf.placeholder(tf.float32, [None, *patches.shape[1:]])
    embedding = models.define_model(given, False, "MSD_musicnn", 50)[-1]
one_thread = tf.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
with tf.Session(config=one_thread) as session:
    tf.train.Saver().restore(session, f"{musicnn.__path__[0]}/MSD_musicnn/")
    session.run(embedding, {given: patches[:1]})
    start = time.process_time()
    # One patch at a time is its default, and on one core no slower than a batch.
    embeddings = [session.run(embedding, {given: patch[None]})[0] for patch in patches]
    np.savez(sys.argv[2], embeddings=embeddings, seconds=time.process_time() - start)
