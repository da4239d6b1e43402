#include "testfiles/file_cache.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"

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
    struct arena arena;
    struct file_sets needed;
    int64_t needed_bytes;
    struct short_text scratch;
    int scratch_fd;
    const struct cancel_token *cancel; /* while it provides */
    struct file_cache_observer observer;
    int64_t bytes_written;
    int64_t bytes_to_write;
};

struct stored_set {
    struct file_set set;
    bool needed;
    time_t last_use;
};

struct inventory {
    const struct cancel_token *cancel;
    struct stored_set *sets;
    size_t count;
    int64_t bytes;
};

static int64_t byte_for(struct file_set set)
{
    return 1 + smaller(set.size, 1024 * TIB) * 16 + set.kind;
}

struct file_cache *file_cache_open(const char *target_directory, int64_t quota_bytes,
                                   struct error *error)
{
    struct file_cache *cache = xmalloc(sizeof *cache);
    *cache = (struct file_cache){.path = xasprintf("%s/" FILE_CACHE_FOLDER, target_directory),
                                 .fd = -1,
                                 .lock_fd = -1,
                                 .scratch_fd = -1,
                                 .quota = quota_bytes};
    if (mkdir(cache->path, 0755) == 0 || errno == EEXIST)
        cache->fd = open(cache->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (cache->fd >= 0)
        cache->lock_fd = openat(cache->fd, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (cache->lock_fd >= 0)
        return cache;
    error_from_errno(error, "cannot write to %s%s", cache->path, cache->fd < 0 ? "" : "/lock");
    file_cache_close(cache);
    return NULL;
}

static void remove_scratch(struct file_cache *cache)
{
    if (cache->scratch_fd < 0)
        return;
    files_close(&cache->scratch_fd);
    files_remove_tree(cache->fd, cache->scratch.text);
    files_sync_directory(cache->fd, ".");
}

void file_cache_close(struct file_cache *cache)
{
    if (!cache)
        return;
    remove_scratch(cache);
    files_close(&cache->lock_fd);
    files_close(&cache->fd);
    arena_fini(&cache->arena);
    free(cache->path);
    free(cache);
}

const char *file_cache_path(const struct file_cache *cache)
{
    return cache->path;
}

int file_cache_fd(const struct file_cache *cache)
{
    return cache->fd;
}

int64_t file_cache_direct_alignment(const struct file_cache *cache)
{
    return disk_direct_alignment(cache->lock_fd);
}

static int make_scratch(struct file_cache *cache, struct error *error)
{
    uint32_t number = (uint32_t)random_from_system();
    snprintf(cache->scratch.text, sizeof cache->scratch.text, SCRATCH_PREFIX "%" PRIu32, number);
    if (!files_try_lock_byte(cache->lock_fd, FIRST_SCRATCH_BYTE + number, true) &&
        !mkdirat(cache->fd, cache->scratch.text, 0755))
        cache->scratch_fd =
            openat(cache->fd, cache->scratch.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return cache->scratch_fd < 0 ? error_from_errno(error, "cannot write to %s", cache->path) : 0;
}

const char *file_cache_scratch(struct file_cache *cache, struct error *error)
{
    return cache->scratch_fd >= 0 || !make_scratch(cache, error) ? cache->scratch.text : NULL;
}

static int sweep_entry(int directory_fd, const char *name, void *context)
{
    const struct file_cache *cache = context;
    if (!string_starts_with(name, SCRATCH_PREFIX) || string_is(name, cache->scratch.text))
        return 0;
    uint32_t number = (uint32_t)strtoul(name + strlen(SCRATCH_PREFIX), NULL, 10);
    if (!files_byte_is_locked(cache->lock_fd, FIRST_SCRATCH_BYTE + number))
        files_remove_tree(directory_fd, name);
    return 0;
}

void file_cache_sweep(struct file_cache *cache)
{
    files_each_entry(cache->fd, ".", sweep_entry, cache);
}

struct counting {
    const struct cancel_token *cancel;
    int64_t *count;
};

static int count_entry(int directory_fd, const char *name, void *context)
{
    const struct counting *counting = context;
    ++*counting->count;
    return cancel_due(counting->cancel);
}

static int add_stored_set(int directory_fd, const char *name, void *context)
{
    struct inventory *inventory = context;
    struct stored_set stored = {0};
    struct stat status;
    if (!file_set_from_name(name, &stored.set) ||
        fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return 0;
    stored.last_use = status.st_mtime;
    files_each_entry(directory_fd, name, count_entry,
                     &(struct counting){inventory->cancel, &stored.set.count});
    inventory->sets = xrealloc(inventory->sets, (inventory->count + 1) * sizeof stored);
    inventory->sets[inventory->count++] = stored;
    inventory->bytes = saturating_sum(inventory->bytes, file_set_footprint(stored.set));
    return 0;
}

static struct inventory take_inventory(const struct file_cache *cache)
{
    struct inventory inventory = {.cancel = cache->cancel};
    files_each_entry(cache->fd, ".", add_stored_set, &inventory);
    return inventory;
}

static int64_t free_space(const struct file_cache *cache)
{
    struct statvfs disk;
    if (fstatvfs(cache->fd, &disk) || !disk.f_blocks)
        return INT64_MAX; /* it does not say; a write will */
    int64_t spare = smaller(MAX_SPARE_SPACE, (int64_t)(disk.f_blocks * disk.f_frsize) / 20);
    return larger(0, (int64_t)(disk.f_bavail * disk.f_frsize) - spare);
}

static int refuse_space(struct error *error, int64_t needed, const char *others, int64_t room)
{
    return error_at(error, ERROR_INVALID, "file_sizes",
                    "the test files need %s%s, but the target has room for %s; use less data, free "
                    "some space or choose another target",
                    units_size((double)needed).text, others, units_size((double)room).text);
}

static int64_t bytes_needed_with(const struct file_cache *cache, const struct file_sets *sets)
{
    int64_t needed = cache->needed_bytes;
    FOR_EACH (set, sets->list) {
        struct file_set extra = **set;
        extra.count = larger(0, extra.count - file_sets_count(&cache->needed, extra));
        needed = saturating_sum(needed, file_set_footprint(extra));
    }
    return needed;
}

int file_cache_check_room(const struct file_cache *cache, const struct file_sets *sets,
                          struct error *error)
{
    int64_t needed = bytes_needed_with(cache, sets);
    const char *others = cache->needed_bytes ? " with those of the earlier cases" : "";
    int64_t room = free_space(cache);
    if (needed > room) {
        struct inventory inventory = take_inventory(cache);
        room = saturating_sum(room, inventory.bytes);
        free(inventory.sets);
    }
    if (needed > room)
        return refuse_space(error, needed, others, room);
    if (needed > cache->quota)
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "the test files need %s%s, but the quota is %s; use less data, or raise "
                        "--quota",
                        units_size((double)needed).text, others,
                        units_size((double)cache->quota).text);
    return 0;
}

void file_cache_reserve(struct file_cache *cache, const struct file_sets *sets)
{
    cache->needed_bytes = bytes_needed_with(cache, sets);
    FOR_EACH (set, sets->list)
        file_sets_include(&cache->arena, &cache->needed, **set);
}

int file_cache_check_output_room(const struct file_cache *cache, int64_t bytes, struct error *error)
{
    int64_t room = free_space(cache);
    if (bytes <= room)
        return 0;
    return error_at(error, ERROR_INVALID, "corpus",
                    "the output may need %s, but the target has room for %s; free some space or "
                    "choose another target",
                    units_size((double)bytes).text, units_size((double)room).text);
}

static int by_eviction_order(const void *left, const void *right)
{
    const struct stored_set *a = left;
    const struct stored_set *b = right;
    return a->needed != b->needed ? a->needed - b->needed
                                  : (a->last_use > b->last_use) - (a->last_use < b->last_use);
}

/* What the file cache will take up once the needed file sets are complete. */
static int64_t projected_bytes(const struct file_cache *cache, struct inventory *inventory)
{
    int64_t bytes = cache->needed_bytes;
    for (size_t i = 0; i < inventory->count; i++) {
        struct file_set surplus = inventory->sets[i].set;
        int64_t needed = file_sets_count(&cache->needed, surplus);
        inventory->sets[i].needed = needed > 0;
        surplus.count = larger(0, surplus.count - needed);
        bytes = saturating_sum(bytes, file_set_footprint(surplus));
    }
    return bytes;
}

enum room { ROOM_MADE, ROOM_HELD_BY_OTHERS, ROOM_LACKING };

/* A needed file set with more files than this job wants goes last, and is then written anew. */
static enum room make_room(struct file_cache *cache, struct error *error)
{
    struct inventory inventory = take_inventory(cache);
    int64_t room = smaller(cache->quota, saturating_sum(free_space(cache), inventory.bytes));
    int64_t projected = projected_bytes(cache, &inventory);
    bool blocked = false;
    if (inventory.count)
        qsort(inventory.sets, inventory.count, sizeof *inventory.sets, by_eviction_order);
    for (size_t i = 0; i < inventory.count && projected > room; i++) {
        struct file_set surplus = inventory.sets[i].set;
        surplus.count -= file_sets_count(&cache->needed, surplus);
        if (surplus.count <= 0)
            continue;
        if (files_byte_is_locked(cache->lock_fd, byte_for(surplus)))
            blocked = true;
        else if (file_set_remove(cache->fd, surplus, cache->cancel) == 0)
            projected -= file_set_footprint(surplus);
    }
    free(inventory.sets);
    if (projected <= room)
        return ROOM_MADE;
    refuse_space(error, projected, "", room);
    return blocked ? ROOM_HELD_BY_OTHERS : ROOM_LACKING;
}

static int64_t all_missing_bytes(const struct file_cache *cache)
{
    int64_t bytes = 0;
    FOR_EACH (set, cache->needed.list)
        bytes += file_set_missing_bytes(cache->fd, **set, cache->cancel);
    return bytes;
}

/* Returns holding the lock for changes, with room for all that is missing. */
static int await_room(struct file_cache *cache, const struct cancel_token *cancel,
                      struct error *error)
{
    do {
        if (files_try_lock_byte(cache->lock_fd, BYTE_FOR_CHANGES, true)) {
            if (errno != EWOULDBLOCK)
                return error_from_errno(error, "cannot lock %s", cache->path);
            continue;
        }
        file_cache_sweep(cache);
        if (!all_missing_bytes(cache))
            return 0;
        enum room room = make_room(cache, error);
        if (room == ROOM_MADE) {
            cache->bytes_to_write = all_missing_bytes(cache);
            return 0;
        }
        files_unlock_byte(cache->lock_fd, BYTE_FOR_CHANGES);
        if (room == ROOM_LACKING)
            return -1;
    } while (!cancel_sleep(cancel, RETRY_MS));
    return error_set(error, ERROR_BUSY, "other jobs hold the test files");
}

static void count_written(void *context, int64_t footprint)
{
    struct file_cache *cache = context;
    cache->bytes_written += footprint;
    cache->observer.progress(cache->observer.context, cache->bytes_written, cache->bytes_to_write);
}

/* This is done seldom and synced at once, since a later write-back would fall into a sample. */
static void record_use(const struct file_cache *cache, const char *name)
{
    struct stat status;
    if (fstatat(cache->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        llabs(clock_unix_ms() / 1000 - status.st_mtime) > LAST_USE_PRECISION_S &&
        utimensat(cache->fd, name, NULL, AT_SYMLINK_NOFOLLOW) == 0)
        files_sync_directory(cache->fd, name);
}

static int take_file_sets(struct file_cache *cache, const struct cancel_token *cancel,
                          struct error *error)
{
    if (cache->bytes_to_write && make_scratch(cache, error))
        return -1;
    const struct file_set_writer writer = {cache->fd, cache->scratch_fd, cancel, count_written,
                                           cache};
    FOR_EACH (needed, cache->needed.list) {
        struct file_set set = **needed;
        if (files_try_lock_byte(cache->lock_fd, byte_for(set), false))
            return error_from_errno(error, "cannot lock %s", cache->path);
        if (cache->bytes_to_write && file_set_missing_bytes(cache->fd, set, cancel) &&
            file_set_fill(&writer, set, error))
            return -1;
        record_use(cache, file_set_name(set).text);
    }
    return 0;
}

int file_cache_provide(struct file_cache *cache, const struct cancel_token *cancel,
                       struct file_cache_observer observer, struct error *error)
{
    cache->cancel = cancel;
    cache->observer = observer;
    if (await_room(cache, cancel, error))
        return -1;
    int result = take_file_sets(cache, cancel, error);
    remove_scratch(cache);
    files_unlock_byte(cache->lock_fd, BYTE_FOR_CHANGES);
    return result;
}
