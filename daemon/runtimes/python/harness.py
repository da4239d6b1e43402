"""Warm-up, clock and counters, the same for every strategy."""

import asyncio
import gc
from collections import Counter
from dataclasses import dataclass, field
from time import perf_counter_ns
from typing import Awaitable, Callable, Optional

import protocol
import usage
from probe import Probe

# Short iterations go without a collection between them: they repeat by the thousand.
WORTH_COLLECTING_NS = 10_000_000
# After a shorter iteration, reading the counters would add more to them than the little that
# happens off the clock.
WORTH_STOPPING_COUNTERS_NS = 500_000


@dataclass
class Tally:
    warming: bool
    iterations: int = 0
    elapsed_ns: int = 0
    bytes: int = 0
    operations: int = 0
    checksum: Optional[int] = None
    counters: Counter[str] = field(default_factory=Counter)


# It returns one number for each operation, which its workload adds up off the clock. A blocking
# strategy never awaits, so it holds the loop as it would a server's.
Iteration = Callable[[], Awaitable[list[int]]]


@dataclass
class Workload:
    iterate: Iteration
    concurrency: int
    warnings: list[str]
    # These two run off the clock, before and after each iteration.
    reset: Optional[Callable[[], None]] = None
    settle: Optional[Callable[[Tally, list[int]], None]] = None
    warm_up: Optional[Iteration] = None


def count_bytes(tally: Tally, moved: list[int]) -> None:
    tally.bytes += sum(moved)
    tally.operations += len(moved)


async def repeat(
    workload: Workload, tally: Tally, probe: Optional[Probe], is_enough: Callable[[], bool]
) -> None:
    meter = usage.Meter(tally.counters)
    iterate = workload.warm_up if tally.warming and workload.warm_up else workload.iterate
    elapsed = 0
    while not is_enough():
        if elapsed > WORTH_COLLECTING_NS:
            gc.collect()
        if workload.reset:
            meter.stop()
            workload.reset()
        meter.start()
        if probe:
            probe.resume()
        began = perf_counter_ns()
        results = await iterate()
        elapsed = perf_counter_ns() - began
        if elapsed > WORTH_STOPPING_COUNTERS_NS:
            meter.stop()
        if probe:
            probe.stop()
        tally.iterations += 1
        tally.elapsed_ns += elapsed
        (workload.settle or count_bytes)(tally, results)
    meter.stop()


async def take_sample(request: protocol.Message, workload: Workload) -> protocol.Message:
    gc.collect()
    usage.reset_peak()
    resident_before = usage.memory("VmRSS")

    warm = Tally(warming=True)
    least: int = request["warmup_iterations"]
    until: int = perf_counter_ns() + request["warmup_ns"]
    await repeat(
        workload, warm, None, lambda: warm.iterations >= least and perf_counter_ns() >= until
    )
    gc.collect()
    if request["pause"]:
        protocol.pause()

    tally = Tally(warming=False)
    least = request.get("iterations", 1)
    shortest_ns: int = request["min_duration_ns"]
    probe = Probe() if request["case"].get("loop_delay") else None
    await repeat(
        workload,
        tally,
        probe,
        lambda: tally.iterations >= least and tally.elapsed_ns >= shortest_ns,
    )
    peak = usage.memory("VmHWM")
    return {
        **vars(tally),
        "verified": request["mode"] == "check",
        "peak_rss_bytes": peak,
        "rss_growth_bytes": max(0, peak - resident_before),
        "concurrency_reached": workload.concurrency,
        "warnings": workload.warnings,
        "loop_delay_histogram": probe and list(probe.delays.items()),
    }


def measure(request: protocol.Message, workload: Workload) -> protocol.Message:
    return asyncio.new_event_loop().run_until_complete(take_sample(request, workload))
