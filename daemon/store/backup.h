/* A copy of the database as it is at one moment, while a daemon may be using it. */
#pragma once

#include "base/error.h"

/* Checks the copy in full, so a damaged original is noticed too. */
int backup_database(const char *from, const char *to, struct error *error);
