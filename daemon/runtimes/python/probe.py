"""Stands for other requests, of which one is due on the event loop every millisecond."""

import asyncio
from collections import Counter
from time import perf_counter_ns

MILLISECOND = 1_000_000


class Probe:
    def __init__(self) -> None:
        self.delays: Counter[int] = Counter()
        # Between iterations its clock stands still, and this is the time that is left.
        self.due = MILLISECOND

    def resume(self) -> None:
        self.due += perf_counter_ns()
        self.wait()

    def wait(self) -> None:
        seconds = (self.due - perf_counter_ns()) / 1e9
        self.timer = asyncio.get_running_loop().call_later(seconds, self.on_timer)

    def serve(self) -> int:
        now = perf_counter_ns()
        while self.due <= now:
            self.delays[round(now - self.due, -3)] += 1
            self.due += MILLISECOND
        return now

    def on_timer(self) -> None:
        self.serve()
        self.wait()

    def stop(self) -> None:
        self.timer.cancel()
        now = self.serve()
        self.due -= now
