#include "projects/builds.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "os/secret.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A build that is complete has this file, with its size. The file's time is that of its last use.
 */
#define RECORD_NAME "size"

struct sandbox builds_locate(struct arena *arena, const struct project_rules *rules,
                             const struct code *code)
{
    struct sandbox build = {rules, code, .is_build = true};
    LOCAL_TEXT(recipe);
    text_addf(&recipe, "%s\n%d %d\n", code->project,
              projects_include(rules->without_sandbox, code->project),
              projects_include(rules->with_network, code->project));
    /* After an upgrade, an old compiler's build would be compared with a new one's. Installing a
     * program changes the time of its folder. */
    struct strings folders = sandbox_search_path(arena, &build);
    FOR_EACH (folder, folders)
        text_addf(&recipe, "%s %" PRId64 "\n", *folder, files_change_time_ns(*folder));
    text_add(&recipe, code->build);
    build.folder = arena_printf(arena, "%s/%s-%.12s", rules->builds_directory, code->commit.id,
                                secret_digest(text_get(&recipe)).text);
    return build;
}

static int64_t recorded_bytes(const char *record)
{
    char *content = files_dup_content("%s", record);
    int64_t bytes = content ? strtoll(content, NULL, 10) : NONE;
    free(content);
    return bytes;
}

int64_t builds_use(const struct sandbox *build)
{
    LOCAL_ARENA(arena);
    const char *record = sandbox_path(&arena, build, RECORD_NAME);
    utimensat(AT_FDCWD, record, NULL, 0);
    return recorded_bytes(record);
}

/* The record goes first, so that a crash leaves no half of a build that looks whole. */
static void remove_build(const char *folder)
{
    LOCAL_ARENA(arena);
    unlink(arena_printf(&arena, "%s/" RECORD_NAME, folder));
    files_remove_tree(AT_FDCWD, folder);
}

void builds_discard(const struct sandbox *build)
{
    remove_build(build->folder);
}

int builds_begin(const struct sandbox *build, struct error *error)
{
    builds_discard(build);
    return sandbox_create(build, error);
}

struct kept_build {
    const char *folder;
    int64_t bytes; /* NONE for what a crash left */
    int64_t used_ns;
};

struct listing {
    struct arena *arena;
    const char *directory;
    DEFINE_LIST(kept_builds, struct kept_build) builds;
};

static int list_build(int directory_fd, const char *name, void *context)
{
    struct listing *listing = context;
    const char *folder = arena_printf(listing->arena, "%s/%s", listing->directory, name);
    const char *record = arena_printf(listing->arena, "%s/" RECORD_NAME, folder);
    LIST_ADD(listing->arena, &listing->builds,
             {folder, recorded_bytes(record), files_change_time_ns(record)});
    return 0;
}

static int latest_first(const void *left, const void *right)
{
    int64_t a = ((const struct kept_build *)left)->used_ns;
    int64_t b = ((const struct kept_build *)right)->used_ns;
    return (a < b) - (a > b);
}

static void make_room(const struct sandbox *build, int64_t bytes)
{
    LOCAL_ARENA(arena);
    struct listing listing = {&arena, .directory = build->rules->builds_directory};
    files_each_entry(AT_FDCWD, listing.directory, list_build, &listing);
    LIST_SORT(&listing.builds, latest_first);
    FOR_EACH (kept, listing.builds) {
        if (string_is(kept->folder, build->folder))
            continue;
        bytes = saturating_sum(bytes, larger(0, kept->bytes));
        if (kept->bytes < 0 || bytes > build->rules->quota_bytes)
            remove_build(kept->folder);
    }
}

int builds_keep(const struct sandbox *build, struct error *error)
{
    LOCAL_ARENA(arena);
    files_remove_tree(AT_FDCWD, sandbox_path(&arena, build, SANDBOX_TMP));
    unlink(sandbox_path(&arena, build, SANDBOX_SOURCE));
    int64_t bytes = files_tree_bytes(build->folder);
    if (bytes > build->rules->quota_bytes)
        return error_set(error, ERROR_SYSTEM,
                         "the build is larger than the --build-quota of %s, or has folders that "
                         "cannot be measured",
                         units_size((double)build->rules->quota_bytes).text);
    make_room(build, bytes);
    files_sync_file_system(build->folder);
    const char *record = sandbox_path(&arena, build, RECORD_NAME);
    return files_replace(record, short_printf("%" PRId64, bytes).text)
               ? error_from_errno(error, "cannot write %s", record)
               : 0;
}

int builds_copy(const struct sandbox *build, const struct sandbox *copy,
                const struct cancel_token *cancel, struct error *error)
{
    LOCAL_ARENA(arena);
    if (sandbox_create(copy, error))
        return -1;
    struct strings command =
        STRINGS("cp", "-a", "--", sandbox_path(&arena, build, SANDBOX_CHECKOUT),
                sandbox_path(&arena, build, SANDBOX_HOME), copy->folder);
    if (!command_output(&arena, command, NULL, DAY, cancel, error))
        return error_set(error, ERROR_SYSTEM, "cannot copy the build: %s", error->detail);
    /* Or the disk would still be writing it during the first samples. */
    files_sync_file_system(copy->folder);
    return 0;
}
