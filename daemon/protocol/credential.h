/* A credential is an agent's token for one Slurm allocation. It is signed, so none is stored. */
#pragma once

#include "base/random.h"
#include "base/text.h"
#include "os/secret.h"

void text_add_credential(struct text *out, const struct secret *key, const char *allocation);
/* The empty id unless the token is a credential that this key signed. */
struct id credential_allocation(const struct secret *key, const char *token);
