"""The `read` workload. The check sums the CRC-32 of what arrived, and the daemon judges that."""

import threading
import zlib
from typing import Union

import lanes
from files import chunk_size_of, list_files, mapping_of
from harness import Tally, Workload, count_bytes
from protocol import Message

Bytes = Union[bytes, bytearray, memoryview]


class Reading:
    """Strategies only make the calls. What happens to the bytes is decided here."""

    def __init__(self, request: Message) -> None:
        case = request["case"]
        self.files = list_files(request)
        self.chunk_size = chunk_size_of(case, self.files)
        self.checking = request["mode"] == "check"
        self.text = case["encoding"] == "utf8"
        self.keeps = case["buffer"] in ("keep", "concat")
        self.joins = case["buffer"].startswith("concat")
        self.reuses = case["buffer"] == "reuse"
        self.spare_buffers: list[memoryview] = []
        self.own = threading.local()
        self.held: list[Union[Bytes, str]] = []
        self.checksums: list[int] = []

    def buffer(self) -> memoryview:
        """The one that this thread reuses."""
        if not hasattr(self.own, "buffer"):
            spare = self.spare_buffers
            self.own.buffer = spare.pop() if spare else memoryview(bytearray(self.chunk_size))
        buffer: memoryview = self.own.buffer
        return buffer

    def passed(self, chunk: Bytes, checksum: int) -> int:
        """Takes a chunk that will be overwritten."""
        if self.text:
            str(chunk, "utf-8")
        return zlib.crc32(chunk, checksum) if self.checking else 0

    def took(self, data: Union[Bytes, str]) -> int:
        if self.checking:
            self.checksums.append(zlib.crc32(data.encode() if isinstance(data, str) else data))
        if self.text and not isinstance(data, str):
            data = str(data, "utf-8")
        if self.keeps:
            self.held.append(data)
        return len(data)

    def settle(self, tally: Tally, moved: list[int]) -> None:
        count_bytes(tally, moved)
        if self.checking:
            tally.checksum = sum(self.checksums) % 2**32
        self.held.clear()
        self.checksums.clear()


def read_file(reading: Reading, path: str, size: int) -> int:
    with open(path, encoding="utf-8") if reading.text else open(path, "rb") as file:
        return reading.took(file.read())


def read_chunks(reading: Reading, path: str, size: int) -> int:
    with open(path, "rb", buffering=0) as file:
        if reading.joins:
            return reading.took(b"".join(iter(lambda: file.read(reading.chunk_size), b"")))
        buffer = reading.buffer() if reading.reuses else memoryview(bytearray(size))
        position = checksum = 0
        while position < size:
            chunk = buffer if reading.reuses else buffer[position : position + reading.chunk_size]
            length = file.readinto(chunk)
            if not length:
                break
            position += length
            if reading.reuses:
                checksum = reading.passed(chunk[:length], checksum)
    if not reading.reuses:
        return reading.took(buffer[:position])
    reading.checksums.append(checksum)
    return position


def read_mapping(reading: Reading, path: str, size: int) -> int:
    step = reading.chunk_size
    with open(path, "rb") as file, mapping_of(file, size) as mapping:
        if reading.joins:
            return reading.took(b"".join(mapping[at : at + step] for at in range(0, size, step)))
        if not reading.reuses:
            return reading.took(mapping[:])
        checksum = 0
        with memoryview(mapping) as source:
            for at in range(0, size, step):
                chunk = reading.buffer()[: min(step, size - at)]
                chunk[:] = source[at : at + step]
                checksum = reading.passed(chunk, checksum)
        reading.checksums.append(checksum)
        return len(mapping)


def create(request: Message) -> Workload:
    case = request["case"]
    reading = Reading(request)
    files, count = reading.files, len(reading.files)
    whole = read_file if case.get("chunk_size") == "auto" and not reading.joins else read_chunks
    read = read_mapping if case["strategy"] == "mmap" else whole
    workload = lanes.plan(case, lambda n: read(reading, *files[n % count]), count * case["passes"])
    if reading.reuses:
        lane_count = min(workload.concurrency, lanes.MOST_THREADS)
        reading.spare_buffers = [
            memoryview(bytearray(b"1") * reading.chunk_size) for _ in range(lane_count)
        ]
    workload.settle = reading.settle
    return workload
