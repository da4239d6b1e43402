/* Gives queued jobs to free machines. */
#pragma once

#include "hub/lab.h"

/* It also fails the jobs whose only machine is retired, no longer fits, or has been offline for too
 * long. */
void assign_jobs(const struct lab *lab, struct db *db);
