/* Pipes to and from a child. They have names, since one without cannot be waited for. */

#include "os/windows/system.h"

#include "base/random.h"

int pipe_create(enum pipe_kind kind, HANDLE *childs_end)
{
    LOCAL_ARENA(arena);
    const char *name = arena_printf(&arena, "\\\\.\\pipe\\benchd-%s", id_generate().text);
    bool reads = kind == PIPE_FROM_CHILD;
    /* There is one instance, and we take its other end at once. */
    HANDLE ours = CreateNamedPipeA(
        name,
        (reads ? PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED : PIPE_ACCESS_OUTBOUND) |
            FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS | (kind == PIPE_TO_CHILD_WITHOUT_WAITING ? PIPE_NOWAIT : 0), 1,
        PIPE_CAPACITY, PIPE_CAPACITY, 0, NULL);
    int fd = ours == INVALID_HANDLE_VALUE ? fail_with_last() : descriptor_of(ours);
    if (fd < 0)
        return -1;
    /* Node.js asks a pipe for its mode, and sets it. */
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE other = CreateFileA(
        name, reads ? GENERIC_WRITE | FILE_READ_ATTRIBUTES : GENERIC_READ | FILE_WRITE_ATTRIBUTES,
        0, &inherited, OPEN_EXISTING, 0, NULL);
    if (other != INVALID_HANDLE_VALUE) {
        *childs_end = other;
        return fd;
    }
    fail_with_last();
    files_close(&fd);
    return -1;
}

/* A read of no bytes ends when there are some, and takes none. */
void pipes_await(int one, int other, const struct cancel_token *cancel, int milliseconds)
{
    const int pipes[] = {one, other};
    OVERLAPPED reads[COUNT_OF(pipes)] = {0};
    bool pending[COUNT_OF(pipes)] = {0};
    HANDLE events[COUNT_OF(pipes) + 1];
    DWORD count = 0;
    bool ready = !milliseconds;
    for (size_t i = 0; i < COUNT_OF(pipes) && !ready; i++) {
        if (pipes[i] < 0)
            continue;
        events[count++] = reads[i].hEvent = CreateEventW(NULL, TRUE, FALSE, NULL);
        pending[i] = !ReadFile(handle_of(pipes[i]), &pending[i], 0, NULL, &reads[i]) &&
                     GetLastError() == ERROR_IO_PENDING;
        ready = !pending[i];
    }
    if (cancel)
        events[count++] = cancel->event;
    if (!ready && count)
        WaitForMultipleObjects(count, events, FALSE, (DWORD)milliseconds);
    else if (!ready)
        Sleep((DWORD)milliseconds);
    for (size_t i = 0; i < COUNT_OF(pipes); i++) {
        if (pending[i]) {
            CancelIoEx(handle_of(pipes[i]), &reads[i]);
            GetOverlappedResult(handle_of(pipes[i]), &reads[i], &(DWORD){0}, TRUE);
        }
        if (reads[i].hEvent)
            CloseHandle(reads[i].hEvent);
    }
}

int64_t pipe_receive(int fd, void *bytes, size_t size)
{
    DWORD waiting;
    if (!PeekNamedPipe(handle_of(fd), NULL, 0, NULL, &waiting, NULL))
        return -1;
    return waiting ? pread(fd, bytes, size, 0) : 0;
}
