#include "analysis/series.h" /* BRIDGE */
