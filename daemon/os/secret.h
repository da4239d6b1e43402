/* Secrets, and the digests that are stored in their place. All are 64 hexadecimal digits. */
#pragma once

#include <stdbool.h>

#define SECRET_LENGTH 64

struct secret {
    char text[SECRET_LENGTH + 1];
};

struct secret secret_generate(void);
/* SHA-256. */
struct secret secret_digest(const char *text);
/* Of 32 bytes. */
struct secret secret_from_bytes(const unsigned char *bytes);
/* HMAC with SHA-256. Only the hub signs, so only a system with GnuTLS has this. */
struct secret secret_sign(const struct secret *key, const char *text);
/* In constant time. */
bool secret_is(const struct secret *secret, const char *text);
