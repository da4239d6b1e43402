#include "model/record.h" /* BRIDGE */
