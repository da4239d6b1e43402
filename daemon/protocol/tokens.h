/* A token file: lines of ROLE TOKEN. No message ever quotes one. */
#pragma once

#include "base/random.h"
#include "base/secret.h"
#include "base/text.h"

enum role { ROLE_ANYONE, ROLE_READ, ROLE_WRITE, ROLE_AGENT };

struct tokens;

/* Fails for a file without any. */
struct tokens *tokens_load(const char *path, struct error *error);
void tokens_destroy(struct tokens *tokens);

/* A bit for each role of the secret. Takes the same time whichever token matches, and however much
 * of it. */
unsigned tokens_roles_of(const struct tokens *tokens, const char *secret);
/* NULL when no token has the role. */
const char *tokens_first_with(const struct tokens *tokens, enum role role);
const char *role_name(enum role role);

/* A credential is an agent's token for one Slurm allocation. It is signed, so none is stored. */
void text_add_credential(struct text *out, const struct secret *key, const char *allocation);
/* The empty id unless the token is a credential that this key signed. */
struct id credential_allocation(const struct secret *key, const char *token);
