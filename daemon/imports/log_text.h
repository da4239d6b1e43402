/* A tool's output as a terminal or a CI service recorded it. */
#pragma once

#include "base/text.h"

/* A copy without colour codes and without a time before each line. All its lines end in \n. */
char *log_text_clean(struct arena *arena, const char *text);
