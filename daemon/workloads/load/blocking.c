/* The queues that make one call at a time: system calls, and copies to and from a mapping. */

#include "workloads/load/load.h"

#include <string.h>
#include <unistd.h>

static void call_kernel(void *queue, struct slot *slot)
{
    int fd = slot->file->fd;
    if (slot->call >= CALL_FSYNC) {
        slot->result = or_errno(files_sync(fd, slot->call != CALL_FSYNC));
        return;
    }
    char *data = slot->buffer + slot->moved;
    off_t offset = slot->place.offset + slot->moved;
    slot->result = or_errno(slot->writes ? pwrite(fd, data, (size_t)slot->asked, offset)
                                         : pread(fd, data, (size_t)slot->asked, offset));
}

static void copy(void *queue, struct slot *slot)
{
    if (slot->call >= CALL_FSYNC) {
        const struct open_file *file = slot->file;
        slot->result = file->mapping ? or_errno(files_flush_mapping(file->mapping, file->size)) : 0;
        if (!slot->result)
            call_kernel(queue, slot);
        return;
    }
    char *data = slot->buffer + slot->moved;
    char *in_file = slot->file->mapping + slot->place.offset + slot->moved;
    memcpy(slot->writes ? in_file : data, slot->writes ? data : in_file, (size_t)slot->asked);
    slot->result = slot->asked;
}

const struct queue_type blocking_queue = {.start = call_kernel};
const struct queue_type mapping_queue = {.start = copy, .maps_files = true};
