/* The secrets by which a hub knows its clients. No message ever quotes one. */
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "os/secret.h"

enum { LONGEST_TOKEN = 255 };
enum role { ROLE_ANYONE, ROLE_READ, ROLE_WRITE, ROLE_AGENT, ROLE_RUN };

const char *role_name(enum role role);

struct token {
    enum role role;
    const char *text;
    struct secret digest;
};
DEFINE_LIST(tokens, struct token);

/* Reads a file with lines of ROLE TOKEN. Fails for one without any. */
int tokens_load(struct arena *arena, const char *path, struct tokens *tokens, struct error *error);
/* A bit for each role of the token. Takes the same time whichever token matches, and however much
 * of it. */
unsigned tokens_roles_of(struct tokens tokens, const char *text);

/* The secret in a file that only its owner can read, which is made when it is missing. */
int secret_load(const char *path, struct secret *secret, struct error *error);
