/* Copies that the kernel makes by itself. */

#include "os/os.h"

#include <linux/fiemap.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { EXTENTS_SEEN = 32 };

const char *files_copy_obstacle(void)
{
    return NULL;
}

int64_t files_copy_part(enum kernel_copy call, int from, int to, int64_t length)
{
    return call == KERNEL_COPY_OR_SHARE ? copy_file_range(from, NULL, to, NULL, (size_t)length, 0)
                                        : sendfile(to, from, NULL, (size_t)length);
}

int files_shares_blocks(int fd)
{
    struct fiemap *map = xcalloc(1, sizeof *map + EXTENTS_SEEN * sizeof(struct fiemap_extent));
    map->fm_length = FIEMAP_MAX_OFFSET;
    map->fm_extent_count = EXTENTS_SEEN;
    int shares = ioctl(fd, FS_IOC_FIEMAP, map) ? -1 : 0;
    for (uint32_t i = 0; !shares && i < map->fm_mapped_extents; i++)
        shares = (map->fm_extents[i].fe_flags & FIEMAP_EXTENT_SHARED) != 0;
    free(map);
    return shares;
}
