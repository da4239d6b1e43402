/* A load's files, which are all open at once. */

#include "workloads/disk/transfer.h"
#include "workloads/load/load.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* A new mapping in the place of an old one drops the old one's pages. */
static void map_file(const struct work *work, int64_t index)
{
    struct open_file *open_file = &load_of(work)->files[index];
    const struct file *file = &work->files[index];
    int protection = PROT_READ | (work->request->writes ? PROT_WRITE : 0);
    void *base = mmap(open_file->mapping, (size_t)file->size, protection,
                      MAP_SHARED | (open_file->mapping ? MAP_FIXED : 0), open_file->fd, 0);
    if (base == MAP_FAILED)
        protocol_fail_call("map", file->path, errno);
    if (work->bench->access == ACCESS_RANDOM)
        posix_madvise(base, (size_t)file->size, POSIX_MADV_RANDOM);
    if (!open_file->mapping)
        open_file->mapping = base;
}

void load_open_files(const struct work *work)
{
    const struct load *load = load_of(work);
    const struct bench_case *bench = work->bench;
    int flags = (work->request->writes ? O_RDWR : O_RDONLY) | disk_open_flags(bench) |
                (load->makes_files ? O_CREAT | O_EXCL : 0);
    if (work->lane_count > 1 || load->queue_type->finish)
        flags |= files_shared_flag;
    for (int64_t i = 0; i < work->file_count; i++) {
        const struct file *file = &work->files[i];
        int fd =
            disk_check_open(work, file, (int)or_errno(open(file->path, flags, TRANSFER_FILE_MODE)));
        load->files[i] = (struct open_file){.fd = fd, .size = file->size};
        if (bench->access == ACCESS_RANDOM)
            files_expect_reads(fd, READS_RANDOM);
        if (load->makes_files && bench->preallocate)
            files_reserve_space(fd, file->size);
        if (!load->queue_type->maps_files || !file->size)
            continue;
        if (load->makes_files)
            protocol_check(or_errno(ftruncate(fd, file->size)), "size", file->path);
        map_file(work, i);
    }
}

void load_close_files(const struct work *work)
{
    for (int64_t i = 0; i < work->file_count; i++) {
        const struct open_file *open_file = &load_of(work)->files[i];
        if (open_file->mapping)
            munmap(open_file->mapping, (size_t)work->files[i].size);
        protocol_check(or_errno(close(open_file->fd)), "close", work->files[i].path);
    }
}

void load_evict(const struct work *work, int64_t first_chunk, int64_t count)
{
    const struct load *load = load_of(work);
    struct location first = layout_find(&load->layout, first_chunk, 0);
    struct location last = layout_find(&load->layout, first_chunk + count - 1, 0);
    for (int64_t i = first.file; i <= last.file; i++) {
        int64_t from = i == first.file ? first.offset : 0;
        bool to_end = i < last.file || last.offset + last.length == work->files[i].size;
        if (load->files[i].mapping)
            map_file(work, i);
        files_drop_cached_pages(load->files[i].fd, from,
                                to_end ? 0 : last.offset + last.length - from);
    }
}
