#include "hub/slurm.h" /* BRIDGE */
