#include "model/run.h" /* BRIDGE */
