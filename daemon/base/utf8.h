#include "base/text.h" /* BRIDGE */
