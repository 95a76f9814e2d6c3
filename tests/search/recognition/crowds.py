"""Made-up appearance vectors: people whose look varies with the view and with the camera."""

import numpy as np

from indexing.networks.appearance import DIMENSIONS, DTYPE
from indexing.tracking.vector_file import VISIT, VisitVectors
from search.recognition.gallery import GallerySource, build_gallery, views_of
from search.recognition.parameters import PARAMETERS
from search.recognition.ranking import Recogniser


class Crowd:
    """A camera changes a look more than being someone else does, and a turn less."""

    def __init__(self, seed):
        self.seed, self.chance = seed, np.random.default_rng(seed)
        self.traits, self.turns = (self.chance.normal(size=(n, DIMENSIONS)) for n in (80, 4))

    def views(self, person, camera, count=5):
        look = np.random.default_rng([self.seed, 0, person]).normal(size=80) @ self.traits
        light = np.random.default_rng([self.seed, 1, camera]).normal(size=DIMENSIONS)
        turn = self.chance.normal(size=(count, 4)) @ self.turns
        noise = self.chance.normal(size=(count, DIMENSIONS))
        return (40 + 1.7 * look + 8 * light + 2 * turn + 4 * noise).clip(0, 255).astype(DTYPE)

    def source(self, camera, people, frames=None, count=5):
        frames = frames or [(10 * n, 10 * n + 5) for n in range(len(people))]
        table = np.array([(0, first, last, first, last) for first, last in frames], VISIT)
        vectors = np.concatenate([self.views(person, camera, count) for person in people])
        owner = np.arange(len(people)).repeat(count)
        return GallerySource(camera, camera, VisitVectors(vectors, owner, table))


def recogniser_of(*sources):
    """Sources are keyed by their place in the list."""
    parameters = PARAMETERS["person"]
    gallery = build_gallery(sources, "person", parameters)

    def views(row):
        key, number = gallery.entries[row][["key", "number"]].tolist()
        return views_of(sources[key].visits, number)

    return Recogniser(gallery, "person", parameters, views)
