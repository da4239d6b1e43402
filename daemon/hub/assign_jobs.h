/* Gives queued jobs to free machines, within one transaction. */
#pragma once

#include "hub/lab.h"

struct db;

void assign_jobs(const struct lab *lab, struct db *db);
/* Fails the jobs whose one machine is retired, no longer fits, or has been offline for too long. */
void assign_jobs_give_up(const struct lab *lab, struct db *db);
