"""Learn the descriptor again. New weights make a new index format: see docs/method.md.

Beside the weights it writes some outputs of the trained network, which the tests compare with.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from indexing.engine.learning.network import reference_outputs, train
from indexing.engine.learning.pairs import make_pairs

PAIRS = 800_000
STEPS = 24_000
REFERENCE_PAIRS = 32

if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    path, pairs = Path(sys.argv[1]), make_pairs(PAIRS, np.random.default_rng(0))
    rng = np.random.default_rng(0)
    weights = train(pairs, STEPS, rng)
    np.savez(path, allow_pickle=False, **weights)
    reference = reference_outputs(weights, rng.choice(pairs, REFERENCE_PAIRS))
    np.savez(path.with_suffix(".reference.npz"), allow_pickle=False, **reference)
