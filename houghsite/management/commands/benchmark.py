"""`benchmark`: accuracy and cost on a set with known answers, by the real commands."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from indexing.management.arguments import add_profile_and_json
from search.evaluation.metrics import HITS_JUDGED, evaluate
from search.searches.batch import read_batch


class Command(BaseCommand):
    help = "Measure accuracy, index time, index size and query time on a set."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("set", type=Path, metavar="SET", help="holds corpus/ and truth.json")
        add_profile_and_json(parser)

    def handle(self, *args: Any, profile: str, **options: Any) -> None:
        corpus, truth_file = options["set"].resolve() / "corpus", options["set"] / "truth.json"
        try:
            truth = read_batch(truth_file)
            evaluate(truth, [[] for _ in truth["queries"]])  # before the long part
        except ValueError as error:
            raise CommandError(str(error)) from error
        except (KeyError, TypeError) as error:
            raise CommandError(f"{truth_file} is not a set's truth: {error!r}") from error

        with tempfile.TemporaryDirectory(prefix="houghsite-benchmark-") as folder:
            environment = {**os.environ, "HOUGHSITE_DATA_DIR": folder, "DATABASE_URL": ""}
            _run(environment, "compile_kernels")
            began = time.perf_counter()
            _run(environment, "ingest", corpus, "--profile", profile, "--json")
            index_seconds = time.perf_counter() - began
            files = [path for path in Path(folder, "index").rglob("*") if path.is_file()]
            index_bytes = sum(path.stat().st_size for path in files)
            find = ["find", "--batch", truth_file, "--profile", profile, "--limit", HITS_JUDGED]
            results = json.loads(_run(environment, *find, "--json"))

        times = [result["elapsed"] for result in results if "error" not in result]
        accuracy = evaluate(truth, [result["hits"] for result in results])
        figures = {
            **{name: round(value, 3) for name, value in accuracy.items()},
            "queries": len(results),
            "refused": len(results) - len(times),
            "index_seconds": round(index_seconds, 2),
            "index_bytes": index_bytes,
            "query_seconds": round(statistics.median(times), 4) if times else None,
        }
        table = "\n".join(f"{name:14} {value}" for name, value in figures.items())
        self.stdout.write(json.dumps(figures) if options["json"] else table)


def _run(environment: dict[str, str], *arguments: object) -> str:
    command = [sys.executable, "-P", "-m", "houghsite", *map(str, arguments)]
    finished = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    if finished.returncode:
        raise CommandError(f"`{arguments[0]}` ended with status {finished.returncode}.")
    return finished.stdout
