#include "model/series.h" /* BRIDGE */
