#include "stats/stats.h" /* BRIDGE */
