#include "model/machine.h" /* BRIDGE */
