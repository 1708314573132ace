/* Expressions that the indexes in schema/ have. */
#pragma once

/* Of a master. Spelled as in its index, which a query must repeat to use it. */
#define IS_BLOCKED "(incomplete + stopped + rejected + held + undelivered > 0 OR rejection IS NOT NULL)"

/* Of a house, and spelled as in their index. One with no owner counts as ours. */
#define HOUSE_NUMBER "substr(key, 14)"
#define HOUSE_SENDER "COALESCE(owner, '')"
