/* What hub and agent agree on; docs/agent-protocol.md has the rest. */
#pragma once

/* Goes up only when an agent of an earlier release could no longer be served. */
#define AGENT_PROTOCOL "1"
#define AGENT_PROTOCOL_HEADER "benchd-protocol"
#define AGENT_SESSION_HEADER "benchd-session"
