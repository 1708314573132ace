/* The air flow's tables. */
#pragma once

extern const char *const air_migrations[];

/* Of a master. Spelled as in its index, which a query must repeat to use it. */
#define IS_BLOCKED "(incomplete + stopped + rejected + held + undelivered > 0 OR rejection IS NOT NULL)"

/* Of a house. Spelled as in its index too. */
#define HOUSE_NUMBER "substr(key, 14)"
