#include "hub/lab.h" /* BRIDGE */
