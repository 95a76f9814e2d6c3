import numpy as np
def select_patches(patches, runs, sizes, profile, stills):
    return np.arange(len(patches.codes))
