#include "model/job.h" /* BRIDGE */
