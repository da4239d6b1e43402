"""The runner's end of docs/worker-protocol.md."""

import errno
import json
import os
import resource
import sys
from typing import Any, NoReturn

VERSION = 1

Message = dict[str, Any]


def send(event: Message) -> None:
    print(json.dumps(event), flush=True)


def finish(event: Message) -> NoReturn:
    """Ends at once, since tearing down threads would only delay the next sample."""
    send(event)
    os._exit(event["event"] == "error")


def fail(message: str, state: str = "failed") -> NoReturn:
    finish({"event": "error", "state": state, "message": message[:1000]})


def fail_with(error: BaseException) -> NoReturn:
    code = getattr(error, "errno", None)
    if code == errno.EMFILE:
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        fail(
            f"past the descriptor limit of {limit} open files; lower concurrency, "
            "or raise the limit (ulimit -Hn, LimitNOFILE)"
        )
    out_of_memory = isinstance(error, MemoryError) or code == errno.ENOMEM
    fail(str(error) or type(error).__name__, "oom" if out_of_memory else "failed")


def read_request() -> Message:
    request: Message = json.loads(sys.stdin.buffer.readline())
    if request.get("protocol") != VERSION:
        fail(f"expected a request of worker protocol {VERSION}")
    return request


def pause() -> None:
    """Says that the timed part is next, and waits until the daemon has prepared the cache."""
    send({"event": "ready"})
    sys.stdin.buffer.readline()
