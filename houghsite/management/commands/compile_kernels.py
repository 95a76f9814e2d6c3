"""`compile_kernels`: pay for numba's compilation now, so that the first search does not."""

from concurrent.futures import ProcessPoolExecutor
from typing import Any

from django.core.management.base import BaseCommand

from indexing.engine.profiles import PAPER
from indexing.tracking import following
from search.engine import searching


class Command(BaseCommand):
    help = "Compile the engine's kernels, unless they are cached already."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        with ProcessPoolExecutor(1) as pool:  # numba compiles on one core in each process
            others = [pool.submit(searching.warm_up, PAPER), pool.submit(following.warm_up)]
            searching.warm_up()
            for other in others:
                other.result()
