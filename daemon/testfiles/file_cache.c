#include "testfiles/file_cache.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/random.h"
#include "model/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_QUOTA (32 * GIB)
/* Left free, because the database often shares the disk. */
#define MAX_SPARE_SPACE (256 * MIB)

/* The bytes of the lock file: one for changing the file cache, one per file set, one per scratch
 * folder. */
#define BYTE_FOR_CHANGES 0
#define FIRST_SCRATCH_BYTE (INT64_C(1) << 61)

enum { RETRY_MS = 100, LAST_USE_PRECISION_S = 60 };

struct stored_set {
    struct file_set set;
    int64_t needed; /* how many of its files this job needs */
    time_t last_use;
};

struct inventory {
    struct arena *arena;
    const struct file_cache *cache;
    DEFINE_LIST(stored_sets, struct stored_set) sets;
    int64_t bytes;
};

static int64_t byte_for(struct file_set set)
{
    if (set.owner)
        return FIRST_SCRATCH_BYTE + set.owner;
    return 1 + smaller(set.size, 1024 * TIB) * 16 + set.kind;
}

struct file_cache *file_cache_open(const char *target_directory, int64_t quota_bytes,
                                   struct error *error)
{
    struct file_cache *cache = xmalloc(sizeof *cache);
    *cache = (struct file_cache){.fd = -1,
                                 .lock_fd = -1,
                                 .quota = quota_bytes == NONE ? DEFAULT_QUOTA : quota_bytes,
                                 .total_quota = quota_bytes == NONE ? INT64_MAX : quota_bytes};
    cache->owner = (uint32_t)random_from_system() | 1;
    cache->path = arena_printf(&cache->arena, "%s/" FILE_CACHE_FOLDER, target_directory);
    if (mkdir(cache->path, 0755) == 0 || errno == EEXIST)
        cache->fd = open(cache->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    cache->writer = (struct file_set_writer){.cache_fd = cache->fd, .scratch_fd = -1};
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
    if (cache->writer.scratch_fd < 0)
        return;
    files_close(&cache->writer.scratch_fd);
    files_remove_tree(cache->fd, cache->scratch.text);
    files_sync_directory(cache->fd, ".");
}

void file_cache_close(struct file_cache *cache)
{
    if (!cache)
        return;
    remove_scratch(cache);
    FOR_EACH (set, cache->needed.list)
        if ((*set)->owner && cache->provided &&
            !files_remove_tree(cache->fd, file_set_name(**set).text))
            files_sync_directory(cache->fd, ".");
    files_close(&cache->lock_fd);
    files_close(&cache->fd);
    arena_fini(&cache->arena);
    free(cache);
}

const char *file_cache_scratch(struct file_cache *cache, struct error *error)
{
    char *name = cache->scratch.text;
    if (cache->writer.scratch_fd >= 0)
        return name;
    uint32_t number = (uint32_t)random_from_system();
    snprintf(name, sizeof cache->scratch.text, SCRATCH_PREFIX "%" PRIu32, number);
    if (!files_try_lock_byte(cache->lock_fd, FIRST_SCRATCH_BYTE + number, true) &&
        !mkdirat(cache->fd, name, 0755))
        cache->writer.scratch_fd = openat(cache->fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cache->writer.scratch_fd >= 0)
        return name;
    error_from_errno(error, "cannot write to %s", cache->path);
    return NULL;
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

static int count_entry(int directory_fd, const char *name, void *context)
{
    struct inventory *inventory = context;
    inventory->sets.items[inventory->sets.count - 1].set.count++;
    return cancel_due(inventory->cache->writer.cancel);
}

static int add_stored_set(int directory_fd, const char *name, void *context)
{
    struct inventory *inventory = context;
    struct file_set set;
    struct stat status;
    if (!file_set_from_name(name, &set) ||
        fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return 0;
    const struct stored_set *stored =
        LIST_ADD(inventory->arena, &inventory->sets,
                 {set, file_sets_count(&inventory->cache->needed, set), status.st_mtime});
    files_each_entry(directory_fd, name, count_entry, inventory);
    inventory->bytes = saturating_sum(inventory->bytes, file_set_footprint(stored->set));
    return 0;
}

static struct inventory take_inventory(struct arena *arena, const struct file_cache *cache)
{
    struct inventory inventory = {.arena = arena, .cache = cache};
    files_each_entry(cache->fd, ".", add_stored_set, &inventory);
    return inventory;
}

/* The space of the set's files after the first `skipped`. */
static int64_t footprint_beyond(struct file_set set, int64_t skipped)
{
    set.count = larger(0, set.count - skipped);
    return file_set_footprint(set);
}

static int64_t free_space(const struct file_cache *cache)
{
    struct disk_space space;
    if (disk_measure_space(cache->fd, &space) || !space.total)
        return INT64_MAX; /* it does not say; a write will */
    return larger(0, space.available - smaller(MAX_SPARE_SPACE, space.total / 20));
}

/* Such as "the test files need 1 GiB". */
static const char *describe_need(struct arena *arena, int64_t files, int64_t output)
{
    struct short_text of_files = units_size((double)files);
    struct short_text of_output = units_size((double)output);
    if (!output)
        return arena_printf(arena, "the test files need %s", of_files.text);
    if (!files)
        return arena_printf(arena, "the output may need %s", of_output.text);
    return arena_printf(arena, "the output may need %s and the test files need %s", of_output.text,
                        of_files.text);
}

static int refuse_space(struct error *error, const char *need, const char *others, int64_t room)
{
    return error_set(error, ERROR_INVALID,
                     "%s%s, but the target has room for %s; use less data, free some space or "
                     "choose another target",
                     need, others, units_size((double)room).text);
}

int64_t file_cache_bytes_with(const struct file_cache *cache, const struct file_sets *sets)
{
    int64_t needed = cache->needed_bytes;
    FOR_EACH (set, sets->list)
        needed =
            saturating_sum(needed, footprint_beyond(**set, file_sets_count(&cache->needed, **set)));
    return needed;
}

int file_cache_check_room(const struct file_cache *cache, const struct file_sets *sets,
                          int64_t output_bytes, struct error *error)
{
    LOCAL_ARENA(arena);
    int64_t files = file_cache_bytes_with(cache, sets);
    int64_t output = larger(cache->output_bytes, output_bytes);
    int64_t both = saturating_sum(files, output);
    const char *others =
        cache->needed_bytes || output > output_bytes ? " with those of the earlier cases" : "";
    int64_t room = free_space(cache);
    if (both > room)
        room = saturating_sum(room, take_inventory(&arena, cache).bytes);
    if (both > room)
        return refuse_space(error, describe_need(&arena, files, output), others, room);
    if (files > cache->quota || both > cache->total_quota)
        return error_set(error, ERROR_INVALID,
                         "%s%s, but the quota is %s; use less data, or raise --quota",
                         describe_need(&arena, files, files > cache->quota ? 0 : output), others,
                         units_size((double)cache->quota).text);
    return 0;
}

void file_cache_reserve(struct file_cache *cache, const struct file_sets *sets,
                        int64_t output_bytes)
{
    cache->needed_bytes = file_cache_bytes_with(cache, sets);
    cache->output_bytes = larger(cache->output_bytes, output_bytes);
    FOR_EACH (set, sets->list)
        file_sets_include(&cache->arena, &cache->needed, **set);
}

/* A needed file set with more files than this job wants goes last, and is then written anew. */
static int by_eviction_order(const void *left, const void *right)
{
    const struct stored_set *a = left;
    const struct stored_set *b = right;
    int by_need = (a->needed > 0) - (b->needed > 0);
    return by_need ? by_need : (a->last_use > b->last_use) - (a->last_use < b->last_use);
}

/* Sets *blocked when it had to leave files that other jobs are using. */
static int make_room(struct file_cache *cache, bool *blocked, struct error *error)
{
    LOCAL_ARENA(arena);
    struct inventory inventory = take_inventory(&arena, cache);
    int64_t space = smaller(cache->total_quota, saturating_sum(free_space(cache), inventory.bytes));
    int64_t room = smaller(cache->quota, space - cache->output_bytes);
    /* What the cache will take up once the needed file sets are complete. */
    int64_t projected = cache->needed_bytes;
    FOR_EACH (stored, inventory.sets)
        projected = saturating_sum(projected, footprint_beyond(stored->set, stored->needed));
    bool evicts = projected > room;
    LIST_SORT(&inventory.sets, by_eviction_order);
    FOR_EACH (stored, inventory.sets) {
        if (projected <= room || stored->set.count <= stored->needed)
            continue;
        if (files_byte_is_locked(cache->lock_fd, byte_for(stored->set)))
            *blocked = true;
        else if (file_set_remove(&cache->writer, stored->set) == 0)
            projected -= footprint_beyond(stored->set, stored->needed);
    }
    /* Some file systems give the space back only once the deletion is committed. */
    if (evicts)
        files_sync_directory(cache->fd, ".");
    if (projected <= room)
        return 0;
    return refuse_space(error, describe_need(&arena, projected, cache->output_bytes), "",
                        room + cache->output_bytes);
}

static int64_t all_missing_bytes(const struct file_cache *cache)
{
    int64_t bytes = 0;
    FOR_EACH (set, cache->needed.list)
        bytes += file_set_missing_bytes(&cache->writer, **set);
    return bytes;
}

/* Returns holding the lock for changes, with room for all that is missing and for the output. */
static int await_room(struct file_cache *cache, struct error *error)
{
    do {
        if (files_try_lock_byte(cache->lock_fd, BYTE_FOR_CHANGES, true)) {
            if (errno != EWOULDBLOCK)
                return error_from_errno(error, "cannot lock %s", cache->path);
            continue;
        }
        file_cache_sweep(cache);
        if (!cache->output_bytes && !all_missing_bytes(cache))
            return 0;
        bool blocked = false;
        if (make_room(cache, &blocked, error) == 0) {
            cache->writer.bytes_to_write = all_missing_bytes(cache);
            return 0;
        }
        files_unlock_byte(cache->lock_fd, BYTE_FOR_CHANGES);
        if (!blocked)
            return -1;
    } while (!cancel_sleep(cache->writer.cancel, RETRY_MS));
    return error_set(error, ERROR_BUSY, "other jobs hold the test files");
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

static int take_file_sets(struct file_cache *cache, struct error *error)
{
    struct file_set_writer *writer = &cache->writer;
    if (writer->bytes_to_write && !file_cache_scratch(cache, error))
        return -1;
    FOR_EACH (set, cache->needed.list) {
        if (files_try_lock_byte(cache->lock_fd, byte_for(**set), false))
            return error_from_errno(error, "cannot lock %s", cache->path);
        if (writer->bytes_to_write && file_set_missing_bytes(writer, **set) &&
            file_set_fill(writer, **set, error))
            return -1;
        record_use(cache, file_set_name(**set).text);
    }
    return 0;
}

int file_cache_provide(struct file_cache *cache, const struct cancel_token *cancel,
                       struct file_cache_observer observer, struct error *error)
{
    cache->writer.cancel = cancel;
    cache->writer.observer = observer;
    if (await_room(cache, error))
        return -1;
    cache->provided = true;
    int result = take_file_sets(cache, error);
    remove_scratch(cache);
    files_unlock_byte(cache->lock_fd, BYTE_FOR_CHANGES);
    return result;
}
