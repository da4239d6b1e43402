#include "base/secret.h"

#include "base/random.h"
#include "os/os.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECRET_BYTES = SECRET_LENGTH / 2 };

static struct secret in_hexadecimal(const void *bytes)
{
    struct secret secret;
    for (size_t i = 0; i < SECRET_BYTES; i++)
        snprintf(secret.text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
    return secret;
}

struct secret secret_generate(void)
{
    uint64_t words[SECRET_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = random_from_system();
    return in_hexadecimal(words);
}

int secret_load(const char *path, struct secret *secret, struct error *error)
{
    char *content = files_dup_content("%s", path);
    if (!content) {
        bool missing = errno == ENOENT;
        *secret = secret_generate();
        return missing && !files_replace_private(path, secret->text)
                   ? 0
                   : error_from_errno(error, "cannot use %s", path);
    }
    const char *text = string_trim(content);
    bool whole = strlen(text) == SECRET_LENGTH;
    snprintf(secret->text, sizeof secret->text, "%s", text);
    free(content);
    return whole ? 0 : error_set(error, ERROR_INVALID, "%s is damaged; restore it", path);
}

struct secret secret_digest(const char *text)
{
    unsigned char digest[SECRET_BYTES];
    if (gnutls_hash_fast(GNUTLS_DIG_SHA256, text, strlen(text), digest))
        abort();
    return in_hexadecimal(digest);
}

struct secret secret_sign(const struct secret *key, const char *text)
{
    unsigned char digest[SECRET_BYTES];
    if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, key->text, SECRET_LENGTH, text, strlen(text), digest))
        abort();
    return in_hexadecimal(digest);
}

bool secret_is(const struct secret *secret, const char *text)
{
    return strlen(text) == SECRET_LENGTH && gnutls_memcmp(secret->text, text, SECRET_LENGTH) == 0;
}
