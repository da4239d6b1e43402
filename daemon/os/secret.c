#include "os/secret.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { SECRET_BYTES = SECRET_LENGTH / 2 };

struct secret secret_from_bytes(const unsigned char *bytes)
{
    struct secret secret;
    for (size_t i = 0; i < SECRET_BYTES; i++)
        snprintf(secret.text + 2 * i, 3, "%02x", bytes[i]);
    return secret;
}

struct secret secret_generate(void)
{
    unsigned char bytes[SECRET_BYTES];
    if (uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL))
        abort();
    return secret_from_bytes(bytes);
}

struct secret secret_digest(const char *text)
{
    unsigned char digest[SECRET_BYTES];
    digest_sha256(text, strlen(text), digest);
    return secret_from_bytes(digest);
}

bool secret_is(const struct secret *secret, const char *text)
{
    if (strlen(text) != SECRET_LENGTH)
        return false;
    volatile int differences = 0;
    for (size_t i = 0; i < SECRET_LENGTH; i++)
        differences |= secret->text[i] ^ text[i];
    return !differences;
}
