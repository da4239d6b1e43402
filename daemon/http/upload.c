#include "http/upload.h"

#include "base/numbers.h"
#include "os/os.h"

#include <sys/mman.h>

#define LARGEST_IN_MEMORY MIB
#define MEMORY_BUDGET (64 * MIB)
/* So that slow uploads which use the budget up cannot keep an ordinary spec out. */
#define ALWAYS_TAKEN (16 * KIB)

void upload_init(struct upload *upload, struct uploads *all)
{
    *upload = (struct upload){.all = all, .fd = -1};
}

static void release_memory(struct upload *upload)
{
    upload->all->in_memory -= upload->start.length;
    text_fini(&upload->start);
}

static int move_to_file(struct upload *upload)
{
    upload->fd = files_open_temporary(upload->all->directory);
    if (upload->fd < 0 || files_write_all(upload->fd, upload->start.data, upload->start.length))
        return -1;
    release_memory(upload);
    return 0;
}

int upload_add(struct upload *upload, const char *bytes, size_t length, struct error *error)
{
    upload->length += length;
    if (upload->length > LARGEST_IN_MEMORY)
        return (upload->fd < 0 && move_to_file(upload)) ||
                       files_write_all(upload->fd, bytes, length)
                   ? error_from_errno(error, "The body cannot be kept in the state directory")
                   : 0;
    if (upload->length > ALWAYS_TAKEN && upload->all->in_memory + length > MEMORY_BUDGET)
        return error_set(error, ERROR_BUSY,
                         "Too many large requests are arriving at once; try again shortly.");
    text_append(&upload->start, bytes, length);
    upload->all->in_memory += length;
    return 0;
}

const char *upload_finish(struct upload *upload, struct error *error)
{
    if (upload->fd < 0)
        return text_get(&upload->start);
    void *mapping = files_write_all(upload->fd, "", 1)
                        ? MAP_FAILED
                        : mmap(NULL, upload->length + 1, PROT_READ, MAP_SHARED, upload->fd, 0);
    if (mapping == MAP_FAILED)
        error_from_errno(error, "The body cannot be kept in the state directory");
    else
        upload->mapping = mapping;
    return upload->mapping;
}

void upload_fini(struct upload *upload)
{
    if (upload->mapping)
        munmap(upload->mapping, upload->length + 1);
    files_close(&upload->fd);
    release_memory(upload);
    upload_init(upload, upload->all);
}
