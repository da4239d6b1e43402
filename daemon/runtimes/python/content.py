"""What a test file holds; docs/worker-protocol.md defines it.

A loop over the words would be too slow. So one long integer holds many of them, each in 64 bits,
and every step of the arithmetic works on all at once.
"""

from functools import lru_cache

WORDS_PER_BLOCK = 4096
WORD = 0xFFFFFFFF


def scramble(words: int, key: int, ones: int = 1) -> int:
    mask = ones * WORD
    words = (((words ^ words >> 16) & mask) * 0x7FEB352D + ones * (key & WORD)) & mask
    words = (((words ^ words >> 15) & mask) * 0x846CA68B) & mask
    return (words ^ words >> 16) & mask


@lru_cache
def ones_and_positions(count: int) -> tuple[int, int]:
    positions = b"".join(position.to_bytes(8, "little") for position in range(count))
    ones = (1).to_bytes(8, "little") * count
    return int.from_bytes(ones, "little"), int.from_bytes(positions, "little")


def content(size: int, index: int) -> bytes:
    size_key = scramble(size & WORD, (size >> 32) + 1)
    index_key = scramble(index + 1, size_key)
    total = -(-size // 4)
    blocks = []
    for first in range(0, total, WORDS_PER_BLOCK):
        count = min(WORDS_PER_BLOCK, total - first)
        ones, positions = ones_and_positions(count)
        numbers = (positions + ones * ((first + size_key) & WORD)) & ones * WORD
        words = scramble(numbers, index_key + (first >> 32), ones)
        blocks.append(memoryview(words.to_bytes(8 * count, "little")).cast("I")[::2].tobytes())
    return b"".join(blocks)[:size]
