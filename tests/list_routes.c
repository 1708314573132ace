/* Prints each route's method, path and roles, for the test that holds docs/openapi.yaml to them. */
#include "app/registry.h"

#include <stdio.h>

int main(void)
{
    g_autoptr(Arena) arena = arena_new();
    for (const Route *const *route = all_routes(arena); *route; route++) {
        printf("%s %s", (*route)->method, (*route)->path);
        for (unsigned role = 0; user_role_names[role]; role++)
            if ((*route)->roles & ROLE_BIT(role))
                printf(" %s", user_role_names[role]);
        putchar('\n');
    }
    return 0;
}
