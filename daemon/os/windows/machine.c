/* The machine, as Windows describes it. */

#include "os/windows/system.h"

#include <math.h>

const char machine_processor_paths[] = "";

const char *machine_system(void)
{
    return "windows";
}

/* Before Windows 11, a process stays within one group of up to 64 processors. */
int64_t machine_count_processors(void)
{
    DWORD_PTR own = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
    return own ? __builtin_popcountll(own)
               : larger(1, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

const char *machine_name_processor(struct arena *arena, const char *root)
{
    wchar_t name[256];
    if (RegGetValueW(HKEY_LOCAL_MACHINE, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     L"ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &(DWORD){sizeof name}))
        return NULL;
    return arena_printable(arena, string_trim(from_wide(arena, name)));
}

struct cpu_quota cpu_quota_measure(const char *root)
{
    return (struct cpu_quota){.processors = NAN};
}

/* Its figure for available memory includes the cache. */
struct memory memory_measure(const char *root)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return (struct memory){(int64_t)status.ullTotalPhys, (int64_t)status.ullAvailPhys, false};
}

/* Windows counts its boots. The computer's name tells apart two that began as copies. */
char *machine_dup_boot_id(void)
{
    DWORD boots;
    char name[UV_MAXHOSTNAMESIZE] = "";
    uv_os_gethostname(name, &(size_t){sizeof name});
    bool failed = RegGetValueW(HKEY_LOCAL_MACHINE,
                               L"SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Memory "
                               L"Management\\PrefetchParameters",
                               L"BootId", RRF_RT_REG_DWORD, NULL, &boots, &(DWORD){sizeof boots});
    return failed ? NULL : xasprintf("%s %lu", name, boots);
}

/* Listing the filters themselves takes an administrator, but anyone may list their drivers. */
static const char *find_antivirus(struct arena *arena)
{
    enum { ROOM = 64 * 1024 };
    LOCAL_ARENA(scratch);
    ENUM_SERVICE_STATUS_PROCESSW *drivers = arena_alloc(&scratch, ROOM, 1);
    DWORD count = 0;
    SC_HANDLE manager = OpenSCManagerW(NULL, NULL, SC_MANAGER_ENUMERATE_SERVICE);
    if (!manager)
        return NULL;
    bool listed = EnumServicesStatusExW(manager, SC_ENUM_PROCESS_INFO, SERVICE_DRIVER,
                                        SERVICE_ACTIVE, (BYTE *)drivers, ROOM, &(DWORD){0}, &count,
                                        NULL, L"FSFilter Anti-Virus") ||
                  GetLastError() == ERROR_SERVICE_DOES_NOT_EXIST;
    CloseServiceHandle(manager);
    struct strings names = {0};
    for (DWORD i = 0; listed && i < count; i++)
        LIST_ADD(&scratch, &names, from_wide(&scratch, drivers[i].lpServiceName));
    return !listed ? NULL
           : count ? arena_printable(arena, strings_join(&scratch, names, ", "))
                   : "none";
}

static const char *find_emulator(struct arena *arena)
{
    typedef const char *version_call(void);
    version_call *wine = (version_call *)(void (*)(void))GetProcAddress(
        GetModuleHandleW(L"ntdll.dll"), "wine_get_version");
    if (wine)
        return arena_printf(arena, "Wine %s", wine());
    USHORT process, native = IMAGE_FILE_MACHINE_AMD64;
    IsWow64Process2(GetCurrentProcess(), &process, &native);
    return native == IMAGE_FILE_MACHINE_AMD64 ? NULL : "the x86-64 emulation of Windows on Arm";
}

/* Wine accepts any certificate, unless libcurl checks it against a file. This is its host's. */
const char *tls_substitute_authorities(void)
{
    LOCAL_ARENA(arena);
    const char *emulator = find_emulator(&arena);
    return emulator && string_starts_with(emulator, "Wine") ? "Z:/etc/ssl/certs/ca-certificates.crt"
                                                            : NULL;
}

struct machine_info machine_describe(struct arena *arena)
{
    uv_utsname_t system = {0};
    uv_os_uname(&system);
    return (struct machine_info){
        .os = machine_system(),
        .sync_method = "FlushFileBuffers",
        .cpu = machine_name_processor(arena, ""),
        .architecture = "x86_64",
        .cores = machine_count_processors(),
        .cpu_quota = NAN,
        .memory_bytes = memory_measure("").total,
        .kernel = arena_printable(arena, system.release),
        .antivirus = find_antivirus(arena),
        .emulator = find_emulator(arena),
    };
}

const bool activity_has_cpu = true;

const char *activity_obstacle(void)
{
    return "on Windows, benchd cannot see other processes' use of the disks, or what a hypervisor "
           "takes";
}

struct activity activity_of_others(void)
{
    /* The system's time in the kernel includes its idle time. */
    FILETIME idle = {0}, kernel = {0}, user = {0}, ignored, own_kernel = {0}, own_user = {0};
    GetSystemTimes(&idle, &kernel, &user);
    GetThreadTimes(GetCurrentThread(), &ignored, &ignored, &own_kernel, &own_user);
    int64_t in_user = ticks_of(user) - ticks_of(own_user);
    int64_t in_kernel = ticks_of(kernel) - ticks_of(idle) - ticks_of(own_kernel);
    return (struct activity){.cpu_ns = (in_user + in_kernel) * NS_PER_TICK,
                             .user_cpu_ns = in_user * NS_PER_TICK};
}
