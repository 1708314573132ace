/* A JMS broker's queues and topics, by STOMP 1.2. */
#pragma once

#include "engine/connector.h"

extern const Connector stomp_connector;
