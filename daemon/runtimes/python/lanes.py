"""Runs a blocking operation many times, in each of Python's three styles."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

from harness import Iteration, Workload
from protocol import Message

MOST_THREADS = 1024
# Of the executor that asyncio brings.
USUAL_THREADS = min(32, (os.cpu_count() or 1) + 4)

Operation = Callable[[int], int]


def in_turn(perform: Operation, count: int) -> Iteration:
    async def iterate() -> list[int]:
        return [perform(operation) for operation in range(count)]

    return iterate


def on_threads(perform: Operation, count: int, lanes: int) -> Iteration:
    pool = ThreadPoolExecutor(lanes)

    async def iterate() -> list[int]:
        return list(pool.map(perform, range(count)))

    return iterate


def with_asyncio(perform: Operation, count: int, lanes: int) -> Iteration:
    async def iterate() -> list[int]:
        operations = iter(range(count))
        results = []

        async def drain() -> None:
            for operation in operations:
                results.append(await asyncio.to_thread(perform, operation))

        await asyncio.gather(*(drain() for _ in range(lanes)))
        return results

    return iterate


def plan(case: Message, perform: Operation, count: int) -> Workload:
    asked = case.get("concurrency", 1)
    lanes = count if asked == "unbounded" else min(asked, count)
    warnings = []
    if asked != "unbounded" and asked > count:
        warnings.append(
            f"concurrency {asked} is capped at {count} by the number of files; add copies or passes"
        )
    if case["strategy"] == "threads":
        if lanes > MOST_THREADS:
            warnings.append(f"concurrency is capped at {MOST_THREADS} threads")
        lanes = min(lanes, MOST_THREADS)
        return Workload(on_threads(perform, count, lanes), lanes, warnings)
    if case["strategy"] == "async":
        if lanes > USUAL_THREADS:
            warnings.append(
                f"{lanes} operations are in progress, but asyncio's executor serves only "
                f"{USUAL_THREADS} at a time"
            )
        return Workload(with_asyncio(perform, count, lanes), lanes, warnings)
    return Workload(in_turn(perform, count), 1, warnings)
