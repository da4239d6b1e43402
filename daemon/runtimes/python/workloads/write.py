"""The `write` workload: a new file for each operation, from data that is in memory already."""

import mmap
import os
from typing import Iterator

import lanes
from files import RandomData, chunk_size_of, empty_directory, list_files, sync
from harness import Tally, Workload, count_bytes
from protocol import Message, fail


class Writing:
    def __init__(self, request: Message) -> None:
        self.files = list_files(request)
        self.directory: str = request["output_directory"]
        self.fsync: str = request["case"]["fsync"]
        self.checking = request["mode"] == "check"
        self.chunk_size = chunk_size_of(request["case"], self.files)
        self.data = RandomData(self.chunk_size)

    def path(self, operation: int) -> str:
        return f"{self.directory}/{operation}"

    def size(self, operation: int) -> int:
        return self.files[operation % len(self.files)].size

    def chunks(self, operation: int) -> Iterator[memoryview]:
        for number, left in enumerate(range(self.size(operation), 0, -self.chunk_size), operation):
            yield self.data.view(number, min(left, self.chunk_size))

    def is_right(self, operation: int) -> bool:
        if os.stat(self.path(operation)).st_size != self.size(operation):
            return False
        if not self.checking:
            return True
        with open(self.path(operation), "rb") as file:
            return all(
                file.read(len(part)) == bytes(part)
                for chunk in self.chunks(operation)
                for part in (chunk[at : at + 65536] for at in range(0, len(chunk), 65536))
            )

    def settle(self, tally: Tally, moved: list[int]) -> None:
        for operation in range(len(moved)):
            if not self.is_right(operation):
                fail(f"verification failed: {self.path(operation)} is not what was written")
        count_bytes(tally, moved)


def write_file(writing: Writing, operation: int) -> int:
    written = 0
    with open(writing.path(operation), "wb") as file:
        for chunk in writing.chunks(operation):
            written += file.write(chunk)
            if writing.fsync == "chunk":
                sync(file)
        if writing.fsync == "file":
            sync(file)
    return written


def write_mapping(writing: Writing, operation: int) -> int:
    written = 0
    with open(writing.path(operation), "w+b") as file:
        if file.truncate(writing.size(operation)):
            with mmap.mmap(file.fileno(), 0) as mapping:
                for chunk in writing.chunks(operation):
                    written += mapping.write(chunk)
                    if writing.fsync == "chunk":
                        mapping.flush()
        if writing.fsync == "file":
            sync(file)
    return written


def create(request: Message) -> Workload:
    case = request["case"]
    writing = Writing(request)
    write = write_mapping if case["strategy"] == "mmap" else write_file
    workload = lanes.plan(case, lambda n: write(writing, n), len(writing.files) * case["passes"])
    workload.reset = lambda: empty_directory(writing.directory)
    workload.settle = writing.settle
    return workload
