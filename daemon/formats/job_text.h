#include "formats/formats.h" /* BRIDGE */
