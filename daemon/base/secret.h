/* Secrets, and the digests that are stored in their place. All are 64 hexadecimal digits. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define SECRET_LENGTH 64

struct secret {
    char text[SECRET_LENGTH + 1];
};

struct secret secret_generate(void);
/* The secret in a file that only its owner can read, which is made when it is missing. */
int secret_load(const char *path, struct secret *secret, struct error *error);
/* SHA-256. */
struct secret secret_digest(const char *text);
/* HMAC with SHA-256. */
struct secret secret_sign(const struct secret *key, const char *text);
/* In constant time. */
bool secret_is(const struct secret *secret, const char *text);
