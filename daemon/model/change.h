#include "model/findings.h" /* BRIDGE */
