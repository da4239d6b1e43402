/* Asynchronous I/O on a completion port. */

#include "os/windows/system.h"

struct pending {
    OVERLAPPED overlapped; /* first, so that its address is the call's */
    struct aio_queue *queue;
    HANDLE file;
    int64_t tag;
    bool posted; /* by us, with this result */
    int64_t result;
    struct pending *next_free;
};

struct aio_queue {
    HANDLE port;
    int64_t depth;
    struct pending *free;
    OVERLAPPED_ENTRY *entries;
};

/* A handle belongs to one port for good. So each queue but the first opens the file again. */
struct attachment {
    const struct aio_queue *queue;
    HANDLE file;
    struct attachment *next;
};

static struct attachment *_Atomic attachments[MOST_DESCRIPTORS];

/* NULL on failure. */
static HANDLE attach(const struct aio_queue *queue, int fd)
{
    for (const struct attachment *known = attachments[fd]; known; known = known->next)
        if (known->queue == queue)
            return known->file;
    static SRWLOCK lock = SRWLOCK_INIT;
    AcquireSRWLockExclusive(&lock);
    HANDLE file = attachments[fd] ? descriptor_reopen(fd) : handle_of(fd);
    bool attached = file && result_of(CreateIoCompletionPort(file, queue->port, 0, 0) != NULL) == 0;
    if (attached) {
        struct attachment *added = xmalloc(sizeof *added);
        *added = (struct attachment){queue, file, attachments[fd]};
        attachments[fd] = added;
    }
    ReleaseSRWLockExclusive(&lock);
    return attached ? file : NULL;
}

void ports_forget(int fd)
{
    if (fd < 0 || fd >= MOST_DESCRIPTORS)
        return;
    for (struct attachment *each = atomic_exchange(&attachments[fd], NULL), *next; each;
         each = next) {
        next = each->next;
        if (next)
            CloseHandle(each->file);
        free(each);
    }
}

int aio_check(void)
{
    return 0;
}

struct aio_queue *aio_queue_create(int64_t depth)
{
    HANDLE port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
    if (!port) {
        fail_with_last();
        return NULL;
    }
    struct aio_queue *queue = xmalloc(sizeof *queue);
    *queue = (struct aio_queue){port, depth, xcalloc((size_t)depth, sizeof(struct pending)),
                                xcalloc((size_t)depth, sizeof(OVERLAPPED_ENTRY))};
    for (int64_t i = 1; i < depth; i++)
        queue->free[i - 1].next_free = &queue->free[i];
    return queue;
}

static void post(struct pending *pending, int64_t result)
{
    pending->posted = true;
    pending->result = result;
    PostQueuedCompletionStatus(pending->queue->port, 0, 0, &pending->overlapped);
}

/* A flush has no asynchronous form, so it goes to the system's pool of threads. */
static DWORD WINAPI flush(void *context)
{
    struct pending *pending = context;
    post(pending, or_errno(result_of(FlushFileBuffers(pending->file))));
    return 0;
}

static int64_t result_of_failure(DWORD code)
{
    return code == ERROR_HANDLE_EOF ? 0 : or_errno(fail_with(code));
}

/* Windows has no batches, so the call starts at once. */
void aio_queue_add(struct aio_queue *queue, struct aio_call call)
{
    struct pending *pending = queue->free;
    queue->free = pending->next_free;
    *pending =
        (struct pending){{.Offset = (DWORD)call.offset, .OffsetHigh = (DWORD)(call.offset >> 32)},
                         queue,
                         attach(queue, call.fd),
                         .tag = call.tag};
    if (!pending->file) {
        post(pending, -errno);
        return;
    }
    DWORD length = (DWORD)call.length;
    BOOL done = call.kind == CALL_READ
                    ? ReadFile(pending->file, call.data, length, NULL, &pending->overlapped)
                : call.kind == CALL_WRITE
                    ? WriteFile(pending->file, call.data, length, NULL, &pending->overlapped)
                    : QueueUserWorkItem(flush, pending, WT_EXECUTELONGFUNCTION);
    /* A call that succeeds at once still reaches the port, and one that fails at once does not. */
    if (!done && GetLastError() != ERROR_IO_PENDING)
        post(pending, result_of_failure(GetLastError()));
}

int64_t aio_queue_send(struct aio_queue *queue)
{
    return 0;
}

int64_t aio_queue_finish(struct aio_queue *queue, int64_t wait_ns, struct aio_end *ends)
{
    /* A wait may last a tick longer than asked, so the caller polls through the last of it. */
    DWORD wait_ms =
        wait_ns == INT64_MAX ? INFINITE : (DWORD)clamp(wait_ns / MILLISECOND - 1, 0, 1000);
    ULONG count;
    if (!GetQueuedCompletionStatusEx(queue->port, queue->entries, (ULONG)queue->depth, &count,
                                     wait_ms, FALSE))
        return GetLastError() == WAIT_TIMEOUT ? 0 : or_errno(fail_with_last());
    for (ULONG i = 0; i < count; i++) {
        struct pending *pending = (struct pending *)queue->entries[i].lpOverlapped;
        DWORD moved;
        if (!pending->posted)
            pending->result =
                GetOverlappedResult(pending->file, &pending->overlapped, &moved, FALSE)
                    ? moved
                    : result_of_failure(GetLastError());
        ends[i] = (struct aio_end){pending->tag, pending->result};
        pending->next_free = queue->free;
        queue->free = pending;
    }
    return count;
}
