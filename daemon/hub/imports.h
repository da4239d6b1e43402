#include "hub/export.h" /* BRIDGE */
