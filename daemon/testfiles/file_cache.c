#include "testfiles/file_cache.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SCRATCH_PREFIX "scratch-"
/* Left free, because the database often shares the disk. */
#define MAX_SPARE_SPACE (256 * MIB)

/* The bytes of the lock file: one for changing the file cache, one per file set, one per scratch
 * folder. */
#define BYTE_FOR_CHANGES 0
#define FIRST_SCRATCH_BYTE (INT64_C(1) << 61)

enum { RETRY_MS = 100, LAST_USE_PRECISION_S = 60 };

struct file_cache {
    char *path;
    int fd;
    int lock_fd;
    int64_t quota;
    json_t *needs; /* file set name to count */
    int64_t needed_bytes;
    struct short_text scratch;
    int scratch_fd;
    const struct cancel_token *cancel; /* while it provides */
    struct file_cache_observer observer;
    int64_t bytes_written;
    int64_t bytes_to_write;
};

struct holding {
    struct file_set file_set;
    bool needed;
    time_t last_use;
};

struct inventory {
    const struct cancel_token *cancel;
    struct holding *holdings;
    size_t count;
    int64_t bytes;
};

static int64_t byte_for(struct file_set file_set)
{
    return 1 + smaller(file_set.size, 1024 * TIB) * 16 + file_set.kind;
}

static int set_lock(const struct file_cache *file_cache, int64_t byte, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file_cache->lock_fd, F_OFD_SETLK, &lock);
}

static bool held_by_another(const struct file_cache *file_cache, int64_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file_cache->lock_fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

struct file_cache *file_cache_open(const char *target_directory, int64_t quota_bytes,
                                   struct error *error)
{
    struct file_cache *file_cache = xmalloc(sizeof *file_cache);
    *file_cache = (struct file_cache){.path = xasprintf("%s/" FILE_CACHE_FOLDER, target_directory),
                                      .fd = -1,
                                      .lock_fd = -1,
                                      .scratch_fd = -1,
                                      .quota = quota_bytes,
                                      .needs = json_object()};
    if (mkdir(file_cache->path, 0755) == 0 || errno == EEXIST)
        file_cache->fd = open(file_cache->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (file_cache->fd >= 0)
        file_cache->lock_fd =
            openat(file_cache->fd, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (file_cache->lock_fd >= 0)
        return file_cache;
    error_from_errno(error, "cannot write to %s%s", file_cache->path,
                     file_cache->fd < 0 ? "" : "/lock");
    file_cache_close(file_cache);
    return NULL;
}

static void remove_scratch(struct file_cache *file_cache)
{
    if (file_cache->scratch_fd < 0)
        return;
    files_close(&file_cache->scratch_fd);
    files_remove_tree(file_cache->fd, file_cache->scratch.text);
    files_sync_directory(file_cache->fd, ".");
}

void file_cache_close(struct file_cache *file_cache)
{
    if (!file_cache)
        return;
    remove_scratch(file_cache);
    files_close(&file_cache->lock_fd);
    files_close(&file_cache->fd);
    json_decref(file_cache->needs);
    free(file_cache->path);
    free(file_cache);
}

const char *file_cache_path(const struct file_cache *file_cache)
{
    return file_cache->path;
}

int file_cache_fd(const struct file_cache *file_cache)
{
    return file_cache->fd;
}

int64_t file_cache_direct_alignment(const struct file_cache *file_cache)
{
    return disk_direct_alignment(file_cache->lock_fd);
}

static int make_scratch(struct file_cache *file_cache, struct error *error)
{
    uint32_t number = (uint32_t)random_from_system();
    snprintf(file_cache->scratch.text, sizeof file_cache->scratch.text, SCRATCH_PREFIX "%" PRIu32,
             number);
    if (!set_lock(file_cache, FIRST_SCRATCH_BYTE + number, F_WRLCK) &&
        !mkdirat(file_cache->fd, file_cache->scratch.text, 0755))
        file_cache->scratch_fd =
            openat(file_cache->fd, file_cache->scratch.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return file_cache->scratch_fd < 0
               ? error_from_errno(error, "cannot write to %s", file_cache->path)
               : 0;
}

const char *file_cache_scratch(struct file_cache *file_cache, struct error *error)
{
    return file_cache->scratch_fd >= 0 || !make_scratch(file_cache, error)
               ? file_cache->scratch.text
               : NULL;
}

static int sweep_entry(int directory_fd, const char *name, void *context)
{
    const struct file_cache *file_cache = context;
    if (!string_starts_with(name, SCRATCH_PREFIX) || string_is(name, file_cache->scratch.text))
        return 0;
    uint32_t number = (uint32_t)strtoul(name + strlen(SCRATCH_PREFIX), NULL, 10);
    if (!held_by_another(file_cache, FIRST_SCRATCH_BYTE + number))
        files_remove_tree(directory_fd, name);
    return 0;
}

void file_cache_sweep(struct file_cache *file_cache)
{
    files_each_entry(file_cache->fd, ".", sweep_entry, file_cache);
}

struct counting {
    const struct cancel_token *cancel;
    int64_t *count;
};

static int count_entry(int directory_fd, const char *name, void *context)
{
    (void)directory_fd, (void)name;
    const struct counting *counting = context;
    ++*counting->count;
    return cancel_due(counting->cancel);
}

static int add_holding(int directory_fd, const char *name, void *context)
{
    struct inventory *inventory = context;
    struct holding holding = {0};
    struct stat status;
    if (!file_set_from_name(name, &holding.file_set) ||
        fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return 0;
    holding.last_use = status.st_mtime;
    files_each_entry(directory_fd, name, count_entry,
                     &(struct counting){inventory->cancel, &holding.file_set.count});
    inventory->holdings = xrealloc(inventory->holdings, (inventory->count + 1) * sizeof holding);
    inventory->holdings[inventory->count++] = holding;
    inventory->bytes = saturating_sum(inventory->bytes, file_set_footprint(holding.file_set));
    return 0;
}

static struct inventory take_inventory(const struct file_cache *file_cache)
{
    struct inventory inventory = {.cancel = file_cache->cancel};
    files_each_entry(file_cache->fd, ".", add_holding, &inventory);
    return inventory;
}

static int64_t free_space(const struct file_cache *file_cache)
{
    struct statvfs disk;
    if (fstatvfs(file_cache->fd, &disk) || !disk.f_blocks)
        return INT64_MAX; /* it does not say; a write will */
    int64_t spare = smaller(MAX_SPARE_SPACE, (int64_t)(disk.f_blocks * disk.f_frsize) / 20);
    return larger(0, (int64_t)(disk.f_bavail * disk.f_frsize) - spare);
}

static int refuse_space(struct error *error, int64_t needed, const char *company, int64_t room)
{
    return error_at(error, ERROR_INVALID, "file_sizes",
                    "the test files need %s%s, but the target has room for %s; use less data, free "
                    "some space or choose another target",
                    units_size((double)needed).text, company, units_size((double)room).text);
}

static struct file_set listed_file_set(const json_t *file_sets, const char *name)
{
    struct file_set file_set = {0};
    file_set_from_name(name, &file_set);
    file_set.count = json_get_integer(file_sets, name);
    return file_set;
}

static int64_t bytes_needed_with(const struct file_cache *file_cache, const json_t *file_sets)
{
    int64_t needed = file_cache->needed_bytes;
    const char *name;
    json_t *count;
    json_object_foreach ((json_t *)file_sets, name, count) {
        struct file_set extra = listed_file_set(file_sets, name);
        extra.count = larger(0, extra.count - json_get_integer(file_cache->needs, name));
        needed = saturating_sum(needed, file_set_footprint(extra));
    }
    return needed;
}

int file_cache_check_room(const struct file_cache *file_cache, const json_t *file_sets,
                          struct error *error)
{
    int64_t needed = bytes_needed_with(file_cache, file_sets);
    const char *company = file_cache->needed_bytes ? " with those of the earlier cases" : "";
    int64_t room = free_space(file_cache);
    if (needed > room) {
        struct inventory inventory = take_inventory(file_cache);
        room = saturating_sum(room, inventory.bytes);
        free(inventory.holdings);
    }
    if (needed > room)
        return refuse_space(error, needed, company, room);
    if (needed > file_cache->quota)
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "the test files need %s%s, but the quota is %s; use less data, or raise "
                        "--quota",
                        units_size((double)needed).text, company,
                        units_size((double)file_cache->quota).text);
    return 0;
}

void file_cache_reserve(struct file_cache *file_cache, const json_t *file_sets)
{
    file_cache->needed_bytes = bytes_needed_with(file_cache, file_sets);
    const char *name;
    json_t *count;
    json_object_foreach ((json_t *)file_sets, name, count)
        json_set_integer(
            file_cache->needs, name,
            larger(json_integer_value(count), json_get_integer(file_cache->needs, name)));
}

int file_cache_check_output_room(const struct file_cache *file_cache, int64_t bytes,
                                 struct error *error)
{
    int64_t room = free_space(file_cache);
    if (bytes <= room)
        return 0;
    return error_at(error, ERROR_INVALID, "corpus",
                    "the output may need %s, but the target has room for %s; free some space or "
                    "choose another target",
                    units_size((double)bytes).text, units_size((double)room).text);
}

static int by_eviction_order(const void *left, const void *right)
{
    const struct holding *a = left;
    const struct holding *b = right;
    return a->needed != b->needed ? a->needed - b->needed
                                  : (a->last_use > b->last_use) - (a->last_use < b->last_use);
}

/* What the file cache will take up once the needed file sets are complete. */
static int64_t projected_bytes(const struct file_cache *file_cache, struct inventory *inventory)
{
    int64_t bytes = file_cache->needed_bytes;
    for (size_t i = 0; i < inventory->count; i++) {
        struct file_set surplus = inventory->holdings[i].file_set;
        int64_t needed = json_get_integer(file_cache->needs, file_set_name(surplus).text);
        inventory->holdings[i].needed = needed > 0;
        surplus.count = larger(0, surplus.count - needed);
        bytes = saturating_sum(bytes, file_set_footprint(surplus));
    }
    return bytes;
}

enum room { ROOM_MADE, ROOM_HELD_BY_OTHERS, ROOM_LACKING };

/* A needed file set with more files than this job wants goes last, and is then written anew. */
static enum room make_room(struct file_cache *file_cache, struct error *error)
{
    struct inventory inventory = take_inventory(file_cache);
    int64_t room =
        smaller(file_cache->quota, saturating_sum(free_space(file_cache), inventory.bytes));
    int64_t projected = projected_bytes(file_cache, &inventory);
    bool blocked = false;
    if (inventory.count)
        qsort(inventory.holdings, inventory.count, sizeof *inventory.holdings, by_eviction_order);
    for (size_t i = 0; i < inventory.count && projected > room; i++) {
        struct file_set surplus = inventory.holdings[i].file_set;
        struct short_text name = file_set_name(surplus);
        surplus.count -= json_get_integer(file_cache->needs, name.text);
        if (surplus.count <= 0)
            continue;
        if (held_by_another(file_cache, byte_for(surplus)))
            blocked = true;
        else if (file_set_remove(file_cache->fd, surplus, file_cache->cancel) == 0)
            projected -= file_set_footprint(surplus);
    }
    free(inventory.holdings);
    if (projected <= room)
        return ROOM_MADE;
    refuse_space(error, projected, "", room);
    return blocked ? ROOM_HELD_BY_OTHERS : ROOM_LACKING;
}

static int64_t all_missing_bytes(const struct file_cache *file_cache)
{
    int64_t bytes = 0;
    const char *name;
    json_t *count;
    json_object_foreach (file_cache->needs, name, count)
        bytes += file_set_missing_bytes(file_cache->fd, listed_file_set(file_cache->needs, name),
                                        file_cache->cancel);
    return bytes;
}

/* Returns holding the lock for changes, with room for all that is missing. */
static int await_room(struct file_cache *file_cache, const struct cancel_token *cancel,
                      struct error *error)
{
    do {
        if (set_lock(file_cache, BYTE_FOR_CHANGES, F_WRLCK)) {
            if (errno != EAGAIN && errno != EACCES)
                return error_from_errno(error, "cannot lock %s", file_cache->path);
            continue;
        }
        file_cache_sweep(file_cache);
        if (!all_missing_bytes(file_cache))
            return 0;
        enum room room = make_room(file_cache, error);
        if (room == ROOM_MADE) {
            file_cache->bytes_to_write = all_missing_bytes(file_cache);
            return 0;
        }
        set_lock(file_cache, BYTE_FOR_CHANGES, F_UNLCK);
        if (room == ROOM_LACKING)
            return -1;
    } while (!cancel_sleep(cancel, RETRY_MS));
    return error_set(error, ERROR_BUSY, "other jobs hold the test files");
}

static void count_written(void *context, int64_t footprint)
{
    struct file_cache *file_cache = context;
    file_cache->bytes_written += footprint;
    file_cache->observer.progress(file_cache->observer.context, file_cache->bytes_written,
                                  file_cache->bytes_to_write);
}

/* Seldom, and synced at once: a lazy write of the directory would fall into a sample. */
static void record_use(const struct file_cache *file_cache, const char *name)
{
    struct stat status;
    if (fstatat(file_cache->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        llabs(clock_unix_ms() / 1000 - status.st_mtime) > LAST_USE_PRECISION_S &&
        utimensat(file_cache->fd, name, NULL, AT_SYMLINK_NOFOLLOW) == 0)
        files_sync_directory(file_cache->fd, name);
}

static int take_file_sets(struct file_cache *file_cache, const struct cancel_token *cancel,
                          struct error *error)
{
    if (file_cache->bytes_to_write && make_scratch(file_cache, error))
        return -1;
    const struct file_set_writer writer = {file_cache->fd, file_cache->scratch_fd, cancel,
                                           count_written, file_cache};
    const char *name;
    json_t *count;
    json_object_foreach (file_cache->needs, name, count) {
        struct file_set file_set = listed_file_set(file_cache->needs, name);
        if (set_lock(file_cache, byte_for(file_set), F_RDLCK))
            return error_from_errno(error, "cannot lock %s", file_cache->path);
        if (file_cache->bytes_to_write &&
            file_set_missing_bytes(file_cache->fd, file_set, cancel) &&
            file_set_fill(&writer, file_set, error))
            return -1;
        record_use(file_cache, name);
    }
    return 0;
}

int file_cache_provide(struct file_cache *file_cache, const struct cancel_token *cancel,
                       struct file_cache_observer observer, struct error *error)
{
    file_cache->cancel = cancel;
    file_cache->observer = observer;
    if (await_room(file_cache, cancel, error))
        return -1;
    int result = take_file_sets(file_cache, cancel, error);
    remove_scratch(file_cache);
    set_lock(file_cache, BYTE_FOR_CHANGES, F_UNLCK);
    return result;
}
