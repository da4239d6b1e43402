#include "store/series.h" /* BRIDGE */
