/* BRIDGE: this whole file. */
#pragma once

#include "hub/history.h"

#define removal_of_job history_delete_job
