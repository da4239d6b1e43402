/* The checked iteration of a load. What is written is read back, and what is read is compared with
 * the test file's known content. On a device, and in a file that is also written, it is compared
 * with a plain read of the same place. */

#include "workloads/disk/proof.h"
#include "workloads/load/load.h"

#include <string.h>
#include <unistd.h>

enum { BUSY_FLAGS = 1 << 16 };

struct proof {
    const struct work *work;
    char *block;
    int64_t reads; /* these two are only counted on a device */
    int64_t empty_reads;
    bool busy[BUSY_FLAGS]; /* chunks that share a flag merely wait for each other */
};

struct proof *proof_create(const struct work *work)
{
    struct proof *proof = xcalloc(1, sizeof *proof);
    struct buffer_style style = {.alignment = work->alignment};
    proof->work = work;
    proof->block = buffer_allocate(&style, READ_BACK_BLOCK).data;
    return proof;
}

bool proof_is_busy(const struct proof *proof, int64_t chunk)
{
    return proof->busy[chunk % BUSY_FLAGS];
}

void proof_chunk_begins(struct proof *proof, const struct slot *slot)
{
    proof->busy[slot->chunk % BUSY_FLAGS] = true;
}

/* The offset of the first byte in which the file and the slot differ, or -1. */
static int64_t find_difference(const struct proof *proof, const struct slot *slot)
{
    for (int64_t done = 0; done < slot->place.length;) {
        int64_t length = smaller(slot->place.length - done, READ_BACK_BLOCK);
        int64_t got =
            pread(slot->file->fd, proof->block, (size_t)round_up(length, proof->work->alignment),
                  slot->place.offset + done);
        for (int64_t i = 0; i < length; i++, done++)
            if (i >= got || proof->block[i] != slot->buffer[done])
                return slot->place.offset + done;
    }
    return -1;
}

static bool is_all_zeros(const char *data, int64_t length)
{
    return !data[0] && memcmp(data, data + 1, (size_t)length - 1) == 0;
}

void proof_chunk_ends(struct proof *proof, const struct slot *slot, struct lane *lane)
{
    const struct file *file = &proof->work->files[slot->place.file];
    const struct sample_request *request = proof->work->request;
    if (request->any_content && !slot->writes) {
        proof->reads++;
        proof->empty_reads += is_all_zeros(slot->buffer, slot->place.length);
    }
    int64_t wrong = request->writes || request->any_content
                        ? find_difference(proof, slot)
                        : content_find_mismatch(file->content, slot->place.offset, slot->buffer,
                                                (size_t)slot->place.length);
    if (wrong >= 0)
        proof_fail_at(file, wrong);
    lane->coverage += proof_of_chunk(slot->place.file, slot->place.offset, slot->moved);
    proof->busy[slot->chunk % BUSY_FLAGS] = false;
}

void proof_report(struct work *work)
{
    int64_t reads = 0;
    int64_t empty_reads = 0;
    for (int64_t i = 0; i < work->lane_count; i++) {
        reads += load_of(work)->submitters[i].proof->reads;
        empty_reads += load_of(work)->submitters[i].proof->empty_reads;
    }
    if (empty_reads > reads / 10)
        strings_add_note(work->arena, &work->warnings,
                         "%.0f%% of the checked chunks held only zeros. A drive answers blocks "
                         "that were never written without reading them, so fill it first",
                         100.0 * (double)empty_reads / (double)reads);
}
