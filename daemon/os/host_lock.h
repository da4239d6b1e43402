#include "os/os.h" /* BRIDGE */
