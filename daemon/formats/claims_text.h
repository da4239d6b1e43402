/* A job's claims as a table for a terminal. */
#pragma once

#include "formats/report.h"

void claims_text(struct report report, const json_t *claims);
