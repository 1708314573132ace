#include "config/side.h"

#include "config/digest.h"
#include "config/expect.h"
#include "config/takes.h"

enum { MAX_NAME = 64 };

/* What every side has, whatever its flow's kind. */
typedef struct {
    const char *kind;
    const Node *from, *to, *report_to, *expect;
    int64_t max_file;
} Common;

static const Field common_fields[] = {
    FIELD(Common, kind, FIELD_TEXT),
    FIELD(Common, from, FIELD_NODE, .per_side = true),
    FIELD(Common, to, FIELD_NODE, .per_side = true),
    FIELD(Common, report_to, FIELD_NODE, .per_side = true),
    FIELD(Common, expect, FIELD_NODE, .per_side = true),
    FIELD(Common, max_file, FIELD_SIZE, .fallback = "256MB", .per_side = true),
    {0},
};
static const Shape common_shape = {sizeof(Common), common_fields};

/* What only a partner's side has. */
typedef struct {
    Strs sends;
    enum { MAY_CHANGE_OWN, MAY_CHANGE_ALL } may_change;
    const Node *takes;
} Terms;

static const Field terms_fields[] = {
    FIELD(Terms, sends, FIELD_LIST, .per_side = true),
    FIELD(Terms, may_change, FIELD_CHOICE, .choices = CHOICES("own", "all"), .fallback = "own",
          .per_side = true),
    FIELD(Terms, takes, FIELD_NODE, .per_side = true),
    {0},
};
static const Shape terms_shape = {sizeof(Terms), terms_fields};

/* A side has these for itself alone: they are no settings, and it gets none of them from its flow. */
static const char *const OWN_KEYS[] = {"from",  "to",         "report_to", "expect",
                                       "sends", "may_change", "takes",     NULL};

bool config_check_name(const Node *named, const char *what, GError **error)
{
    const char *name = named->key;
    if (*name && strlen(name) <= MAX_NAME && !strpbrk(name, "/,") && !strchr("-.", *name))
        return true;
    return node_fail(named, error,
                     "a %s's name must have 1 to %d characters, with no / or comma, "
                     "and not start with - or a dot",
                     what, MAX_NAME);
}

/* A key with nothing after it stands for an empty map. */
static const Node *map_or_empty(const Node *node, Arena *arena)
{
    if (node->type != NODE_SCALAR || *node->text)
        return node;
    Node *map = arena_make(arena, Node, 1);
    *map = *node;
    map->type = NODE_MAP;
    map->text = NULL;
    return map;
}

static int by_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(((const Partner *)a)->name, ((const Partner *)b)->name);
}

static bool read_partner(Config *config, const Node *node, Arena *arena, GError **error)
{
    static const Field fields[] = {
        FIELD(Partner, title, FIELD_TEXT),
        FIELD(Partner, flows, FIELD_NODE, .is_read_by_entry = true),
        {0},
    };
    if (!config_check_name(node, "partner", error))
        return false;
    Partner *partner = shape_read(&(Shape){sizeof(Partner), fields}, map_or_empty(node, arena), arena, error);
    if (!partner)
        return false;
    if (partner->flows && partner->flows->type != NODE_MAP)
        return node_fail(partner->flows, error,
                         "a partner's `flows` must name each flow with its side, as in {manifests: {}}");
    partner->name = node->key;
    partner->written = node;
    list_add(arena, &config->partners, *partner);
    return true;
}

bool config_read_partners(Config *config, const Node *partners, Arena *arena, GError **error)
{
    if (!partners)
        return true;
    partners = map_or_empty(partners, arena);
    if (partners->type != NODE_MAP)
        return node_fail(partners, error, "`partners` must name each partner, with its `flows` under it");
    for (size_t i = 0; i < partners->children.n; i++)
        if (!read_partner(config, partners->children.items[i], arena, error))
            return false;

    list_sort(&config->partners, by_name);
    const Partner *all = config->partners.items;
    for (size_t i = 1; i < config->partners.n; i++)
        if (by_name(&all[i - 1], &all[i]) == 0)
            return node_fail(all[i].written, error, "the partners %s and %s differ only in case; keep one",
                             all[i - 1].name, all[i].name);
    return true;
}

static bool check_side_keys(const FlowKind *kind, const Node *side, GError **error)
{
    if (!shape_check_keys((const Shape *const[]){&common_shape, &terms_shape, kind->settings, NULL}, side,
                          error))
        return false;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    shape_list_fields(&common_shape, fields);
    shape_list_fields(kind->settings, fields);
    for (size_t i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        const Node *node = field->per_side ? NULL : node_get(side, field->name);
        if (node)
            return node_fail(node, error, "%s must be one for the whole flow; set it under `flows`",
                             field->name);
    }
    return true;
}

const Node *side_merge_settings(const FlowKind *kind, const Node *flow, const Node *side, Arena *arena,
                                GError **error)
{
    side = map_or_empty(side, arena);
    if (!check_side_keys(kind, side, error))
        return NULL;
    Node *merged = arena_make(arena, Node, 1);
    *merged = *side;
    merged->children.items = NULL;
    merged->children.n = merged->children.room = 0;
    for (size_t i = 0; i < side->children.n; i++)
        list_add(arena, &merged->children, side->children.items[i]);
    for (size_t i = 0; i < flow->children.n; i++) {
        const Node *child = flow->children.items[i];
        if (!node_get(side, child->key) && !g_strv_contains(OWN_KEYS, child->key))
            list_add(arena, &merged->children, child);
    }
    return merged;
}

typedef struct {
    const Registry *registry;
    Flow *flow;
    Arena *arena;
    /* The first Side with each set of settings, by the digest of how it is written. */
    GHashTable *read_before;
} SideReader;

/* Sides that state the same settings, or none, share one copy of them and of their layouts. */
static bool read_settings(SideReader *self, Side *side, GError **error)
{
    const char *as_written = digest_of_node(side->written, OWN_KEYS, self->arena);
    const Side *alike = g_hash_table_lookup(self->read_before, as_written);
    if (alike) {
        side->settings = alike->settings;
        side->settings_digest = alike->settings_digest;
        return true;
    }

    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    node_collect_paths(files);
    side->settings = shape_fill(self->flow->kind->settings, side->written, self->arena, error);
    node_collect_paths(NULL);
    if (!side->settings)
        return false;
    side->settings_digest = digest_of_settings(side, as_written, files, self->arena);
    g_hash_table_insert(self->read_before, (void *)as_written, side);
    list_add(self->arena, &self->flow->all_settings, side->settings);
    return true;
}

/* The fault may stand in a layout, or in a setting of the flow that does not suit the side's own. */
static bool fail_in_side(const Side *side, const GError *fault, GError **error)
{
    if (!side->partner)
        return fail_with(error, g_error_copy(fault));
    return fail(error, ERROR_SETUP, "%s (for the side of %s, at %s:%d)", fault->message, side->partner,
                side->written->file, side->written->line);
}

static bool read_side(SideReader *self, Side *side, GError **error)
{
    const FlowKind *kind = self->flow->kind;
    Arena *arena = self->arena;
    const Common *common = shape_fill(&common_shape, side->written, arena, error);
    if (!common)
        return false;
    g_autoptr(GError) fault = NULL;
    if (!read_settings(self, side, &fault))
        return fail_in_side(side, fault, error);
    side->max_file = common->max_file;
    if (common->expect && !(side->expect = expect_read(common->expect, arena, error)))
        return false;
    if (node_count(common->report_to) > 0 && !kind->outputs.report)
        return node_fail(common->report_to, error, "a flow of kind %s writes no report", kind->name);

    const Node *endpoints[N_ROLES] = {common->from, common->to, common->report_to};
    for (Role role = 0; role < N_ROLES; role++)
        if (!config_read_endpoints(self->registry, side, role, endpoints[role], arena, error))
            return false;
    return true;
}

static unsigned default_sends(const KindInputs *inputs)
{
    if (!inputs->default_kinds)
        return SENDS_ALL;
    unsigned sends = 0;
    for (const char *const *name = inputs->default_kinds; *name; name++)
        sends |= 1U << choice_index(inputs->kinds, *name);
    return sends;
}

static bool read_sends(Side *side, Strs names, Arena *arena, GError **error)
{
    const KindInputs *inputs = &side->flow->kind->inputs;
    const Node *node = node_get(side->written, "sends");
    side->states_sends = node != NULL;
    side->sends = node ? 0 : default_sends(inputs);
    for (size_t i = 0; i < names.n; i++) {
        const char *name = names.items[i].p;
        int index = inputs->kinds ? choice_index(inputs->kinds, name) : -1;
        if (index < 0 && g_ascii_strcasecmp(name, "all") != 0)
            return node_fail(node, error, "sends must be `all`, or a list of %s, not \"%s\"",
                             inputs->kinds ? choices_text(inputs->kinds, arena) : "nothing", name);
        side->sends |= index < 0 ? SENDS_ALL : 1U << index;
    }
    return true;
}

static bool read_terms(Side *side, Arena *arena, GError **error)
{
    const FlowKind *kind = side->flow->kind;
    const Terms *terms = shape_fill(&terms_shape, side->written, arena, error);
    if (!terms || !read_sends(side, terms->sends, arena, error))
        return false;
    side->may_change_all = terms->may_change == MAY_CHANGE_ALL;

    if (terms->takes && !side_has_destination(side))
        return node_fail(terms->takes, error, "`takes` needs a `to` beside it: where to deliver");
    if (!terms->takes && side_has_destination(side) && kind->outputs.ownership != OWNED_WITH_RECORD)
        return node_fail(
            node_get(side->written, "to"), error,
            "in a flow of kind %s, a side with `to` must say what it `takes`, as in `takes: all`",
            kind->name);
    return !terms->takes || (side->takes = takes_read(terms->takes, kind, arena, error));
}

static bool read_partners_side(SideReader *self, const Partner *partner, const Node *node, GError **error)
{
    Flow *flow = self->flow;
    Side *side = arena_make(self->arena, Side, 1);
    *side = (Side){.flow = flow,
                   .partner = partner->name,
                   .title = partner->title,
                   .written = side_merge_settings(flow->kind, flow->written, node, self->arena, error)};
    if (!side->written || !read_side(self, side, error) || !read_terms(side, self->arena, error))
        return false;
    list_add(self->arena, &flow->sides, side);
    if (side->takes)
        list_add(self->arena, &flow->takers, side);
    return true;
}

static bool check_destinations_for(const Side *sender, GError **error)
{
    const Flow *flow = sender->flow;
    const Side *receiver;
    for (unsigned s = 0; (receiver = flow_side_at(flow, s)); s++) {
        const Node *to = node_get(receiver->written, "to");
        g_autoptr(GError) fault = NULL;
        for (size_t i = 0; i < node_count(to); i++)
            if (!flow->kind->outputs.check_destination(sender, receiver, node_at(to, i), &fault))
                return fail_in_side(sender, fault, error);
    }
    return true;
}

/* A sender that has the flow's own settings needs no check of its own. */
static bool check_destinations(const Flow *flow, GError **error)
{
    const Side *sender;
    for (unsigned s = 0; flow->kind->outputs.check_destination && (sender = flow_side_at(flow, s)); s++) {
        bool is_like_own = sender->partner && sender->settings == flow->own.settings;
        if (!is_like_own && !check_destinations_for(sender, error))
            return false;
    }
    return true;
}

bool config_read_sides(const Registry *registry, const Config *config, Flow *flow, Arena *arena,
                       GError **error)
{
    g_autoptr(GHashTable) read_before = g_hash_table_new(g_str_hash, g_str_equal);
    SideReader self = {.registry = registry, .flow = flow, .arena = arena, .read_before = read_before};
    Side *own = &flow->own;
    *own = (Side){.flow = flow, .written = flow->written, .sends = SENDS_ALL, .may_change_all = true};
    if (!shape_check_keys((const Shape *const[]){&common_shape, flow->kind->settings, NULL}, flow->written,
                          error) ||
        !read_side(&self, own, error))
        return false;
    flow->unlisted = (Side){.flow = flow,
                            .written = flow->written,
                            .settings = own->settings,
                            .max_file = own->max_file,
                            .sends = default_sends(&flow->kind->inputs)};

    for (size_t i = 0; i < config->partners.n; i++) {
        const Partner *partner = &config->partners.items[i];
        const Node *node = node_get(partner->flows, flow->name);
        if (node && !read_partners_side(&self, partner, node, error))
            return false;
    }
    return check_destinations(flow, error);
}
