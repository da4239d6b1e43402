/* Part of posix.h. */
#pragma once

enum { PROT_READ = 1, PROT_WRITE = 2 };
enum { MAP_SHARED = 1, MAP_PRIVATE = 2, MAP_ANONYMOUS = 4, MAP_FIXED = 8 };
enum { POSIX_MADV_RANDOM };

#define MAP_FAILED NULL

/* It maps fresh memory, or a file from its start. MAP_FIXED fails. */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset);
int munmap(void *start, size_t length);
int posix_madvise(void *start, size_t length, int advice);
