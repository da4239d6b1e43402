"""What a Python programmer would write without benchd. It is used as script.js is."""

import asyncio
import os
import shutil
import sys
import time

name, output = sys.argv[1:]
page = bytes(4096)
some = [f"data-4096/{i}" for i in range(100)]


def read(path):
    with open(path, "rb") as file:
        return file.read()


def read_tiny():
    with open("text-12/0", encoding="utf-8") as file:
        return file.read()


async def work():
    if name == "large, sync":
        return [read(f"data-{2**24}/{i}") for i in range(4)]
    if name == "tiny, sync":
        for _ in range(10000):
            read_tiny()
    if name == "tiny, async":
        for _ in range(2000):
            await asyncio.to_thread(read_tiny)
    if name == "write, sync":
        for i in range(1000):
            with open(f"{output}/{i}", "wb") as file:
                file.write(page)
    if name == "copy, sync":
        for i in range(1000):
            shutil.copyfile(f"data-4096/{i}", f"{output}/{i}")
    if name == "stat, sync":
        for i in range(10000):
            os.stat(some[i % 100])


async def main():
    for _ in range(2):
        for file in os.listdir(output):
            os.unlink(f"{output}/{file}")
        began = time.perf_counter_ns()
        kept = await work()
        elapsed = time.perf_counter_ns() - began
        del kept
    print(elapsed)


asyncio.run(main())
