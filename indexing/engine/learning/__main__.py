"""Learn the descriptor again. New weights make a new index format: see docs/method.md."""

import sys

import cv2
import numpy as np
import torch

from indexing.engine.learning.network import train
from indexing.engine.learning.pairs import make_pairs

PAIRS = 1_500_000
STEPS = 18_000

if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    np.savez(sys.argv[1], allow_pickle=False, **train(make_pairs(PAIRS, rng), STEPS, rng))
