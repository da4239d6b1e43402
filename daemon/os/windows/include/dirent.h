/* Part of posix.h. */
#pragma once

typedef struct directory DIR;

struct dirent {
    char d_name[3 * 255 + 1];
};

DIR *opendir(const char *path) POSIX(opendir);
DIR *fdopendir(int fd) POSIX(fdopendir);
struct dirent *readdir(DIR *directory) POSIX(readdir);
int closedir(DIR *directory) POSIX(closedir);
