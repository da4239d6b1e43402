#include "store/jobs.h" /* BRIDGE */
