/* The volume under a directory, and the drive under that. */

#include "os/windows/system.h"

#include <math.h>

/* A raw volume or drive. device_open() then refuses it. */
bool device_is_block(const char *path)
{
    return string_starts_with(path, "//./");
}

int64_t disk_direct_alignment(int fd)
{
    FILE_STORAGE_INFO storage;
    return GetFileInformationByHandleEx(handle_of(fd), FileStorageInfo, &storage, sizeof storage) &&
                   storage.LogicalBytesPerSector
               ? (int64_t)storage.LogicalBytesPerSector
               : getpagesize();
}

int disk_measure_space(int fd, struct disk_space *space)
{
    FILE_FS_FULL_SIZE_INFORMATION size;
    NTSTATUS status = NtQueryVolumeInformationFile(handle_of(fd), &(IO_STATUS_BLOCK){0}, &size,
                                                   sizeof size, FileFsFullSizeInformation);
    if (!NT_SUCCESS(status))
        return fail_with_status(status);
    int64_t unit = (int64_t)size.SectorsPerAllocationUnit * size.BytesPerSector;
    *space = (struct disk_space){size.TotalAllocationUnits.QuadPart * unit,
                                 size.CallerAvailableAllocationUnits.QuadPart * unit};
    return 0;
}

void disk_ask_for_sign_of_life(const char *path)
{
    LOCAL_ARENA(arena);
    GetDiskFreeSpaceExW(wide_path(&arena, arena_printf(&arena, "%s/", path)), NULL, NULL, NULL);
}

const char *disk_find_mount(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%.*s", (int)path_root_length(path), path);
}

static const char *text_at(struct arena *arena, char *answer, DWORD size, DWORD offset)
{
    const char *text = offset && offset < size ? string_trim(answer + offset) : "";
    return *text ? arena_printable(arena, text) : NULL;
}

/* Asking needs no right to read the volume. One that spans drives does not answer. */
static void describe_drive(struct arena *arena, const wchar_t *mount, struct disk_info *disk)
{
    wchar_t name[64];
    if (!GetVolumeNameForVolumeMountPointW(mount, name, COUNT_OF(name)))
        return;
    name[wcslen(name) - 1] = L'\0'; /* with its last backslash, it is the root directory */
    disk->device = from_wide(arena, name);
    HANDLE volume =
        CreateFileW(name, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (volume == INVALID_HANDLE_VALUE)
        return;
    STORAGE_PROPERTY_QUERY query = {.PropertyId = StorageDeviceProperty};
    union {
        STORAGE_DEVICE_DESCRIPTOR device;
        char text[4096];
    } answer = {0};
    DWORD size;
    if (DeviceIoControl(volume, IOCTL_STORAGE_QUERY_PROPERTY, &query, sizeof query, &answer,
                        sizeof answer - 1, &size, NULL)) {
        disk->model = text_at(arena, answer.text, size, answer.device.ProductIdOffset);
        disk->firmware = text_at(arena, answer.text, size, answer.device.ProductRevisionOffset);
    }
    CloseHandle(volume);
}

struct disk_info disk_describe(struct arena *arena, const char *directory)
{
    LOCAL_ARENA(scratch);
    struct disk_info disk = {.device_bytes = NAN};
    wchar_t mount[PATH_MAX], file_system[MAX_PATH + 1];
    if (!GetVolumePathNameW(wide_path(&scratch, directory), mount, COUNT_OF(mount)))
        return disk;
    disk.mount = arena_printable(arena, path_resolve(&scratch, "", from_wide(&scratch, mount)));
    if (GetVolumeInformationW(mount, NULL, 0, NULL, NULL, NULL, file_system, COUNT_OF(file_system)))
        disk.file_system = arena_printable(arena, from_wide(&scratch, file_system));
    UINT type = GetDriveTypeW(mount);
    disk.remote = type == DRIVE_REMOTE;
    disk.in_memory = type == DRIVE_RAMDISK;
    if (!disk.remote)
        describe_drive(arena, mount, &disk);
    return disk;
}
