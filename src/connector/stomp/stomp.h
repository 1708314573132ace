/* A JMS broker's queues and topics, by STOMP 1.2. */
#pragma once

#include "engine/connector.h"

extern const PushSource stomp_source;
extern const Destination stomp_destination;
