"""The `flow` workload: many chains of dependent waits, started together."""

import asyncio
import time
from functools import partial
from typing import NamedTuple

import lanes
from harness import Iteration, Tally, Workload
from protocol import Message, fail

MOST_WARMUP_EXECUTIONS = 350


class Flow(NamedTuple):
    steps: int
    delay: float  # in seconds


def work(value: int) -> int:
    return (value * 1103515245 + 12345) & 0x3FFFFFFF


def execute(flow: Flow, value: int) -> int:
    for _ in range(flow.steps):
        value = work(value) ^ 1
        time.sleep(flow.delay)
    return value


async def with_tasks(flow: Flow, count: int) -> list[int]:
    async def chain(value: int) -> int:
        for _ in range(flow.steps):
            value = await asyncio.sleep(flow.delay, work(value) ^ 1)
        return value

    return await asyncio.gather(*map(chain, range(count)))


async def with_callbacks(flow: Flow, count: int) -> list[int]:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[list[int]] = loop.create_future()
    results = []

    def proceed(value: int, left: int) -> None:
        if left:
            loop.call_later(flow.delay, proceed, work(value) ^ 1, left - 1)
            return
        results.append(value)
        if len(results) == count:
            ended.set_result(results)

    for value in range(count):
        proceed(value, flow.steps)
    return await ended


def final_value(value: int, steps: int) -> int:
    for _ in range(steps):
        value = work(value) ^ 1
    return value


def create(request: Message) -> Workload:
    case = request["case"]
    flow = Flow(case["steps"], request["io_delay_ns"] / 1e9)
    strategy, count = case["strategy"], case["executions"]
    at_once = {"sync": 1, "threads": min(count, lanes.MOST_THREADS)}.get(strategy, count)

    def iteration(executions: int) -> Iteration:
        if strategy == "sync":
            return lanes.in_turn(partial(execute, flow), executions)
        if strategy == "threads":
            return lanes.on_threads(partial(execute, flow), executions, at_once)
        return partial(with_tasks if strategy == "async" else with_callbacks, flow, executions)

    def settle(tally: Tally, values: list[int]) -> None:
        if sum(values) != sum(final_value(first, flow.steps) for first in range(len(values))):
            fail("verification failed: an execution ended with the wrong value")
        tally.operations += len(values)
        tally.counters["completed_steps"] += len(values) * flow.steps

    warm_up = iteration(min(count, MOST_WARMUP_EXECUTIONS))
    return Workload(iteration(count), at_once, [], settle=settle, warm_up=warm_up)
