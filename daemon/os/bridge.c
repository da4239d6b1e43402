/* BRIDGE */

#include "os/linux/linux.h"

#include <stdlib.h>
#include <string.h>

static struct strings strings_of(struct arena *arena, const json_t *array)
{
    struct strings list = {0};
    FOR_EACH_ITEM (item, i, array)
        LIST_ADD(arena, &list, json_string_value(item));
    return list;
}

char *command_dup_output(json_t *arguments, const char *input, int64_t timeout_ns,
                         const struct cancel_token *cancel, struct error *error)
{
    struct arena arena = {0};
    char *output =
        command_output(&arena, strings_of(&arena, arguments), input, timeout_ns, cancel, error);
    output = output ? xstrdup(output) : NULL;
    arena_fini(&arena);
    json_decref(arguments);
    return output;
}

json_t *command_locate(const char *program)
{
    struct arena arena = {0};
    json_t *path = json_string(command_locate_typed(&arena, program));
    arena_fini(&arena);
    return path ? path : json_string("");
}

json_t *disk_describe(const char *directory)
{
    struct arena arena = {0};
    struct disk_info disk = disk_describe_typed(&arena, directory);
    json_t *json = json_pack("{s:s?, s:s?, s:s?, s:s?, s:s?}", "mount", disk.mount, "file_system",
                             disk.file_system, "device", disk.device, "mount_options",
                             disk.mount_options, "model", disk.model);
    arena_fini(&arena);
    return json;
}

bool disk_is_remote(const json_t *description)
{
    static const char *const prefixes[] = {"nfs",  "cifs",   "smb", "9p",    "ceph",    "lustre",
                                           "gpfs", "beegfs", "afs", "fuse.", "virtiofs"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(json_get_text_or(description, "file_system", ""), prefixes[i]))
            return true;
    return false;
}

bool disk_is_memory(const json_t *description)
{
    return json_text_is(description, "file_system", "tmpfs") ||
           json_text_is(description, "file_system", "ramfs");
}

json_t *machine_describe(void)
{
    struct arena arena = {0};
    struct machine_info machine = machine_describe_typed(&arena);
    json_t *json =
        json_pack("{s:s?, s:s?, s:I, s:I, s:s?, s:s?, s:s?}", "cpu", machine.cpu, "architecture",
                  machine.architecture, "cores", (json_int_t)machine.cores, "memory_bytes",
                  (json_int_t)machine.memory_bytes, "kernel", machine.kernel, "governor",
                  machine.governor, "transparent_huge_pages", machine.transparent_huge_pages);
    arena_fini(&arena);
    return json;
}

int process_start(struct process *process, const json_t *command, const json_t *variables,
                  const char *directory)
{
    struct arena arena = {0};
    int result = process_start_typed(process, strings_of(&arena, command),
                                     strings_of(&arena, variables), directory);
    arena_fini(&arena);
    return result;
}
