/* Paths: as users type them, as benchd keeps them, and as Windows takes them. */

#include "os/windows/system.h"

enum { LONGEST_PATH = 32767 };

const char host_lock_default_path[] = "%ProgramData%/benchd-host";

static char *with_slashes(char *path)
{
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

size_t path_root_length(const char *path)
{
    if (*path && path[1] == ':')
        return 2 + (path[2] == '/');
    if (!string_starts_with(path, "//"))
        return *path == '/';
    size_t length = 2;
    for (int part = 0; part < 2; part++) {
        length += strcspn(path + length, "/");
        length += path[length] == '/';
    }
    return length;
}

wchar_t *wide_path(struct arena *arena, const char *path)
{
    wchar_t *given = to_wide(arena, path);
    /* When the room is too small, the call returns what it needs. */
    for (DWORD room = MAX_PATH;;) {
        wchar_t *full = ARENA_NEW(arena, wchar_t, room);
        DWORD length = GetFullPathNameW(given, room, full, NULL);
        if (length < room)
            return length ? full : given;
        room = length;
    }
}

/* In this form a path may be longer than the usual 260 letters. */
UNICODE_STRING kernel_path(struct arena *arena, int at, const char *path)
{
    if (at == AT_FDCWD || path_root_length(path)) {
        const char *full = from_wide(arena, wide_path(arena, path));
        bool is_device = string_starts_with(full, "\\\\.\\") || string_starts_with(full, "\\\\?\\");
        path = is_device       ? arena_printf(arena, "\\??\\%s", full + 4)
               : *full == '\\' ? arena_printf(arena, "\\??\\UNC%s", full + 1)
                               : arena_printf(arena, "\\??\\%s", full);
    }
    /* The kernel knows no dots. An empty name stands for the directory itself. */
    wchar_t *name = to_wide(arena, string_is(path, ".") ? "" : path);
    for (wchar_t *slash = name; (slash = wcschr(slash, L'/'));)
        *slash = L'\\';
    USHORT size = (USHORT)(smaller((int64_t)wcslen(name), LONGEST_PATH) * (int64_t)sizeof *name);
    return (UNICODE_STRING){size, size, name};
}

const char *path_resolve(struct arena *arena, const char *directory, const char *path)
{
    LOCAL_ARENA(scratch);
    if (*path == '~' && (path[1] == '/' || path[1] == '\\'))
        path = arena_printf(&scratch, "%%USERPROFILE%%%s", path + 1);
    wchar_t *expanded = ARENA_NEW(&scratch, wchar_t, LONGEST_PATH + 1);
    ExpandEnvironmentStringsW(to_wide(&scratch, path), expanded, LONGEST_PATH);
    path = with_slashes(from_wide(&scratch, expanded));
    if (!path_root_length(path))
        path = arena_printf(&scratch, "%s/%s", directory, path);
    return with_slashes(from_wide(arena, wide_path(&scratch, path)));
}

const char *path_of_user_state(struct arena *arena)
{
    return getenv("LOCALAPPDATA") ? path_resolve(arena, "", "%LOCALAPPDATA%") : NULL;
}

const char *command_locate(struct arena *arena, const char *program)
{
    if (path_root_length(program))
        return access(program, X_OK) == 0 ? program : "";
    for (char *rest = arena_strdup(arena, getenv("PATH")); rest;) {
        char *folder = with_slashes(strsep(&rest, ";"));
        folder += *folder == '"';
        const char *candidate =
            arena_printf(arena, "%.*s/%s.exe", (int)strcspn(folder, "\""), folder, program);
        if (path_root_length(folder) && access(candidate, X_OK) == 0)
            return candidate;
    }
    return "";
}
