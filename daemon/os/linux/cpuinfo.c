/* The processor's name. Each architecture has a layout of its own for /proc/cpuinfo. */

#include "os/linux/proc.h"

/* Arm gives only numbers. These are the ones that servers and common boards have. */
static const struct {
    int implementer;
    int part;
    const char *name;
} arm_parts[] = {
    {0x41, 0xd03, "Arm Cortex-A53"},  {0x41, 0xd05, "Arm Cortex-A55"},
    {0x41, 0xd07, "Arm Cortex-A57"},  {0x41, 0xd08, "Arm Cortex-A72"},
    {0x41, 0xd0b, "Arm Cortex-A76"},  {0x41, 0xd0c, "Arm Neoverse N1"},
    {0x41, 0xd40, "Arm Neoverse V1"}, {0x41, 0xd49, "Arm Neoverse N2"},
    {0x41, 0xd4f, "Arm Neoverse V2"}, {0x41, 0xd84, "Arm Neoverse V3"},
    {0x41, 0xd8e, "Arm Neoverse N3"},
};

/* The value of the line "KEY : VALUE" in one processor's paragraph, or NULL. */
static const char *value_of(struct arena *arena, const char *paragraph, const char *key)
{
    for (const char *at = paragraph; (at = strstr(at, key)); at++) {
        const char *colon = at + strlen(key) + strspn(at + strlen(key), " \t");
        if ((at != paragraph && at[-1] != '\n') || *colon != ':')
            continue;
        const char *value =
            string_trim(arena_printf(arena, "%.*s", (int)strcspn(colon + 1, "\n"), colon + 1));
        return *value ? value : NULL;
    }
    return NULL;
}

static const char *name_of(struct arena *arena, const char *paragraph)
{
    /* This comes first, since a "model name" beside it says only which architecture it is. */
    const char *implementer = value_of(arena, paragraph, "CPU implementer");
    const char *part = value_of(arena, paragraph, "CPU part");
    for (size_t i = 0; implementer && part && i < COUNT_OF(arm_parts); i++)
        if (strtol(implementer, NULL, 16) == arm_parts[i].implementer &&
            strtol(part, NULL, 16) == arm_parts[i].part)
            return arm_parts[i].name;
    if (implementer && part)
        return arena_printf(arena, "Arm implementer %s part %s", implementer, part);

    /* Those of x86, LoongArch, MIPS, POWER and RISC-V. */
    static const char *const keys[] = {"model name", "Model Name", "cpu model", "cpu", "uarch"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = value_of(arena, paragraph, keys[i]);
        if (name)
            return name;
    }
    const char *vendor = value_of(arena, paragraph, "mvendorid");
    const char *design = value_of(arena, paragraph, "marchid");
    if (vendor && design)
        return arena_printf(arena, "RISC-V vendor %s architecture %s", vendor, design);
    const char *machine = value_of(arena, paragraph, "machine");
    return machine && value_of(arena, paragraph, "cpu number")
               ? arena_printf(arena, "IBM Z %s", machine)
               : NULL;
}

const char *machine_name_processor(struct arena *arena, const char *root)
{
    LOCAL_ARENA(scratch);
    struct strings names = {0};
    char *rest = proc_read(&scratch, root, "proc/cpuinfo");
    /* With hundreds of processors the file is cut off, and its last line may be half a name. */
    char *last_line_end = strrchr(rest, '\n');
    if (last_line_end && strlen(rest) >= MIB)
        *last_line_end = '\0';
    while (rest) {
        const char *paragraph = rest;
        rest = strstr(rest, "\n\n");
        if (rest)
            *rest++ = '\0';
        const char *name = name_of(&scratch, paragraph);
        if (name)
            strings_add_once(&scratch, &names, name);
    }
    return names.count ? arena_printable(arena, strings_join(&scratch, names, " + ")) : NULL;
}
