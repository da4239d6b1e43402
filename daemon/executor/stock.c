#include "executor/stock.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/random.h"
#include "lab/disk.h"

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
#define MOST_SPARE_SPACE (256 * MIB)

/* The bytes of the lock file: one for changing the stock, one per shelf, one per scratch folder. */
#define BYTE_FOR_CHANGES 0
#define FIRST_SCRATCH_BYTE (INT64_C(1) << 61)

enum { RETRY_MS = 100, LAST_USE_PRECISION_S = 60 };

struct stock {
    char *path;
    int fd;
    int lock_fd;
    int64_t quota;
    json_t *needs; /* shelf name to count */
    int64_t needed_bytes;
    struct short_text scratch;
    int scratch_fd;
    const struct halt *halt; /* while it provides */
    struct stock_observer observer;
    int64_t bytes_written;
    int64_t bytes_to_write;
};

struct holding {
    struct shelf shelf;
    bool needed;
    time_t last_use;
};

struct inventory {
    const struct halt *halt;
    struct holding *holdings;
    size_t count;
    int64_t bytes;
};

static int64_t byte_for(struct shelf shelf)
{
    return 1 + smaller(shelf.size, 1024 * TIB) * 16 + shelf.kind;
}

static int set_lock(const struct stock *stock, int64_t byte, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(stock->lock_fd, F_OFD_SETLK, &lock);
}

static bool held_by_another(const struct stock *stock, int64_t byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(stock->lock_fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

struct stock *stock_open(const char *target_directory, int64_t quota_bytes, struct error *error)
{
    struct stock *stock = xmalloc(sizeof *stock);
    *stock = (struct stock){.path = xasprintf("%s/" STOCK_FOLDER, target_directory),
                            .fd = -1,
                            .lock_fd = -1,
                            .scratch_fd = -1,
                            .quota = quota_bytes,
                            .needs = json_object()};
    if (mkdir(stock->path, 0755) == 0 || errno == EEXIST)
        stock->fd = open(stock->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (stock->fd >= 0)
        stock->lock_fd = openat(stock->fd, "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (stock->lock_fd >= 0)
        return stock;
    error_from_errno(error, "cannot write to %s%s", stock->path, stock->fd < 0 ? "" : "/lock");
    stock_close(stock);
    return NULL;
}

static void remove_scratch(struct stock *stock)
{
    if (stock->scratch_fd < 0)
        return;
    files_close(&stock->scratch_fd);
    files_remove_tree(stock->fd, stock->scratch.text);
    files_sync_directory(stock->fd, ".");
}

void stock_close(struct stock *stock)
{
    if (!stock)
        return;
    remove_scratch(stock);
    files_close(&stock->lock_fd);
    files_close(&stock->fd);
    json_decref(stock->needs);
    free(stock->path);
    free(stock);
}

const char *stock_path(const struct stock *stock)
{
    return stock->path;
}

int stock_fd(const struct stock *stock)
{
    return stock->fd;
}

int64_t stock_direct_alignment(const struct stock *stock)
{
    return disk_direct_alignment(stock->lock_fd);
}

static int make_scratch(struct stock *stock, struct error *error)
{
    uint32_t number = (uint32_t)random_from_system();
    snprintf(stock->scratch.text, sizeof stock->scratch.text, SCRATCH_PREFIX "%" PRIu32, number);
    if (!set_lock(stock, FIRST_SCRATCH_BYTE + number, F_WRLCK) &&
        !mkdirat(stock->fd, stock->scratch.text, 0755))
        stock->scratch_fd =
            openat(stock->fd, stock->scratch.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return stock->scratch_fd < 0 ? error_from_errno(error, "cannot write to %s", stock->path) : 0;
}

const char *stock_scratch(struct stock *stock, struct error *error)
{
    return stock->scratch_fd >= 0 || !make_scratch(stock, error) ? stock->scratch.text : NULL;
}

static int sweep_entry(int directory_fd, const char *name, void *context)
{
    const struct stock *stock = context;
    if (!string_starts_with(name, SCRATCH_PREFIX) || string_is(name, stock->scratch.text))
        return 0;
    uint32_t number = (uint32_t)strtoul(name + strlen(SCRATCH_PREFIX), NULL, 10);
    if (!held_by_another(stock, FIRST_SCRATCH_BYTE + number))
        files_remove_tree(directory_fd, name);
    return 0;
}

void stock_sweep(struct stock *stock)
{
    files_each_entry(stock->fd, ".", sweep_entry, stock);
}

struct counting {
    const struct halt *halt;
    int64_t *count;
};

static int count_entry(int directory_fd, const char *name, void *context)
{
    (void)directory_fd, (void)name;
    const struct counting *counting = context;
    ++*counting->count;
    return halt_due(counting->halt);
}

static int add_holding(int directory_fd, const char *name, void *context)
{
    struct inventory *inventory = context;
    struct holding holding = {0};
    struct stat status;
    if (!shelf_from_name(name, &holding.shelf) ||
        fstatat(directory_fd, name, &status, AT_SYMLINK_NOFOLLOW))
        return 0;
    holding.last_use = status.st_mtime;
    files_each_entry(directory_fd, name, count_entry,
                     &(struct counting){inventory->halt, &holding.shelf.count});
    inventory->holdings = xrealloc(inventory->holdings, (inventory->count + 1) * sizeof holding);
    inventory->holdings[inventory->count++] = holding;
    inventory->bytes = saturating_sum(inventory->bytes, shelf_footprint(holding.shelf));
    return 0;
}

static struct inventory take_inventory(const struct stock *stock)
{
    struct inventory inventory = {.halt = stock->halt};
    files_each_entry(stock->fd, ".", add_holding, &inventory);
    return inventory;
}

static int64_t free_space(const struct stock *stock)
{
    struct statvfs disk;
    if (fstatvfs(stock->fd, &disk) || !disk.f_blocks)
        return INT64_MAX; /* it does not say; a write will */
    int64_t spare = smaller(MOST_SPARE_SPACE, (int64_t)(disk.f_blocks * disk.f_frsize) / 20);
    return larger(0, (int64_t)(disk.f_bavail * disk.f_frsize) - spare);
}

static int refuse_space(struct error *error, int64_t needed, const char *company, int64_t room)
{
    return error_at(error, ERROR_INVALID, "file_sizes",
                    "the test files need %s%s, but the target has room for %s; use less data, free "
                    "some space or choose another target",
                    units_size((double)needed).text, company, units_size((double)room).text);
}

static struct shelf listed_shelf(const json_t *shelves, const char *name)
{
    struct shelf shelf = {0};
    shelf_from_name(name, &shelf);
    shelf.count = json_get_integer(shelves, name);
    return shelf;
}

static int64_t bytes_needed_with(const struct stock *stock, const json_t *shelves)
{
    int64_t needed = stock->needed_bytes;
    const char *name;
    json_t *count;
    json_object_foreach ((json_t *)shelves, name, count) {
        struct shelf extra = listed_shelf(shelves, name);
        extra.count = larger(0, extra.count - json_get_integer(stock->needs, name));
        needed = saturating_sum(needed, shelf_footprint(extra));
    }
    return needed;
}

int stock_check_room(const struct stock *stock, const json_t *shelves, struct error *error)
{
    int64_t needed = bytes_needed_with(stock, shelves);
    const char *company = stock->needed_bytes ? " with those of the earlier cases" : "";
    int64_t room = free_space(stock);
    if (needed > room) {
        struct inventory inventory = take_inventory(stock);
        room = saturating_sum(room, inventory.bytes);
        free(inventory.holdings);
    }
    if (needed > room)
        return refuse_space(error, needed, company, room);
    if (needed > stock->quota)
        return error_at(error, ERROR_INVALID, "file_sizes",
                        "the test files need %s%s, but the quota is %s; use less data, or raise "
                        "--quota",
                        units_size((double)needed).text, company,
                        units_size((double)stock->quota).text);
    return 0;
}

void stock_reserve(struct stock *stock, const json_t *shelves)
{
    stock->needed_bytes = bytes_needed_with(stock, shelves);
    const char *name;
    json_t *count;
    json_object_foreach ((json_t *)shelves, name, count)
        json_set_integer(stock->needs, name,
                         larger(json_integer_value(count), json_get_integer(stock->needs, name)));
}

int stock_check_output_room(const struct stock *stock, int64_t bytes, struct error *error)
{
    int64_t room = free_space(stock);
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

/* What the stock will take up once the needed shelves are complete. */
static int64_t projected_bytes(const struct stock *stock, struct inventory *inventory)
{
    int64_t bytes = stock->needed_bytes;
    for (size_t i = 0; i < inventory->count; i++) {
        struct shelf surplus = inventory->holdings[i].shelf;
        int64_t needed = json_get_integer(stock->needs, shelf_name(surplus).text);
        inventory->holdings[i].needed = needed > 0;
        surplus.count = larger(0, surplus.count - needed);
        bytes = saturating_sum(bytes, shelf_footprint(surplus));
    }
    return bytes;
}

enum room { ROOM_MADE, ROOM_HELD_BY_OTHERS, ROOM_LACKING };

/* A needed shelf with more files than this job wants goes last, and is then written anew. */
static enum room make_room(struct stock *stock, struct error *error)
{
    struct inventory inventory = take_inventory(stock);
    int64_t room = smaller(stock->quota, saturating_sum(free_space(stock), inventory.bytes));
    int64_t projected = projected_bytes(stock, &inventory);
    bool blocked = false;
    if (inventory.count)
        qsort(inventory.holdings, inventory.count, sizeof *inventory.holdings, by_eviction_order);
    for (size_t i = 0; i < inventory.count && projected > room; i++) {
        struct shelf surplus = inventory.holdings[i].shelf;
        struct short_text name = shelf_name(surplus);
        surplus.count -= json_get_integer(stock->needs, name.text);
        if (surplus.count <= 0)
            continue;
        if (held_by_another(stock, byte_for(surplus)))
            blocked = true;
        else if (shelf_remove(stock->fd, surplus, stock->halt) == 0)
            projected -= shelf_footprint(surplus);
    }
    free(inventory.holdings);
    if (projected <= room)
        return ROOM_MADE;
    refuse_space(error, projected, "", room);
    return blocked ? ROOM_HELD_BY_OTHERS : ROOM_LACKING;
}

static int64_t all_missing_bytes(const struct stock *stock)
{
    int64_t bytes = 0;
    const char *name;
    json_t *count;
    json_object_foreach (stock->needs, name, count)
        bytes += shelf_missing_bytes(stock->fd, listed_shelf(stock->needs, name), stock->halt);
    return bytes;
}

/* Returns holding the lock for changes, with room for all that is missing. */
static int await_room(struct stock *stock, const struct halt *halt, struct error *error)
{
    do {
        if (set_lock(stock, BYTE_FOR_CHANGES, F_WRLCK)) {
            if (errno != EAGAIN && errno != EACCES)
                return error_from_errno(error, "cannot lock %s", stock->path);
            continue;
        }
        stock_sweep(stock);
        if (!all_missing_bytes(stock))
            return 0;
        enum room room = make_room(stock, error);
        if (room == ROOM_MADE) {
            stock->bytes_to_write = all_missing_bytes(stock);
            return 0;
        }
        set_lock(stock, BYTE_FOR_CHANGES, F_UNLCK);
        if (room == ROOM_LACKING)
            return -1;
    } while (!halt_sleep(halt, RETRY_MS));
    return error_set(error, ERROR_BUSY, "other jobs hold the test files");
}

static void count_written(void *context, int64_t footprint)
{
    struct stock *stock = context;
    stock->bytes_written += footprint;
    stock->observer.progress(stock->observer.context, stock->bytes_written, stock->bytes_to_write);
}

/* Seldom, and synced at once: a lazy write of the directory would fall into a sample. */
static void record_use(const struct stock *stock, const char *name)
{
    struct stat status;
    if (fstatat(stock->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        llabs(clock_unix_ms() / 1000 - status.st_mtime) > LAST_USE_PRECISION_S &&
        utimensat(stock->fd, name, NULL, AT_SYMLINK_NOFOLLOW) == 0)
        files_sync_directory(stock->fd, name);
}

static int take_shelves(struct stock *stock, const struct halt *halt, struct error *error)
{
    if (stock->bytes_to_write && make_scratch(stock, error))
        return -1;
    const struct shelf_writer writer = {stock->fd, stock->scratch_fd, halt, count_written, stock};
    const char *name;
    json_t *count;
    json_object_foreach (stock->needs, name, count) {
        struct shelf shelf = listed_shelf(stock->needs, name);
        if (set_lock(stock, byte_for(shelf), F_RDLCK))
            return error_from_errno(error, "cannot lock %s", stock->path);
        if (stock->bytes_to_write && shelf_missing_bytes(stock->fd, shelf, halt) &&
            shelf_fill(&writer, shelf, error))
            return -1;
        record_use(stock, name);
    }
    return 0;
}

int stock_provide(struct stock *stock, const struct halt *halt, struct stock_observer observer,
                  struct error *error)
{
    stock->halt = halt;
    stock->observer = observer;
    if (await_room(stock, halt, error))
        return -1;
    int result = take_shelves(stock, halt, error);
    remove_scratch(stock);
    set_lock(stock, BYTE_FOR_CHANGES, F_UNLCK);
    return result;
}
