/* benchd-agent: the same as benchd --join, without the hub's code and libraries. */

#include "cmd/program.h"

int main(int argc, char **argv)
{
    return program_main(PROGRAM_AGENT, argc, argv, run_agent);
}
