"""Run a benchmark's calls, and keep each result, so that a stopped benchmark goes on where it was."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed


class Resumable:
    def __init__(self, folder: Path, runs: int, jobs: int) -> None:
        self.folder = folder
        self.runs = runs
        self.jobs = jobs
        folder.mkdir(parents=True, exist_ok=True)

    def map(self, work: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The result of `work` for each tuple of arguments. Both must be fit for JSON."""
        file = self.folder / f"{work.__name__}.jsonl"
        wanted = {json.dumps(call): call for call in calls}
        done = dict(map(json.loads, file.read_text().splitlines())) if file.exists() else {}
        missing = [key for key in wanted if key not in done]
        with file.open("a") as stream:
            outcomes = Parallel(self.jobs, return_as="generator")(delayed(work)(*wanted[key]) for key in missing)
            for key, outcome in zip(missing, outcomes, strict=True):
                done[key] = outcome
                print(json.dumps([key, outcome], default=lambda number: number.item()), file=stream, flush=True)
        return [done[key] for key in wanted]
