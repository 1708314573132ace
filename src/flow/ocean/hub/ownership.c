#include "flow/ocean/hub/ownership.h"

#include "base/fold.h"
#include "flow/ocean/hub/sheet_cases.h"

/* What has one owner: a delta, a call, an OTT with its lines, or a site or an alias in any spelling. */
typedef struct {
    const char *owner;
    Str row;   /* Of a delta or a call, as it is stored. */
    Strs keys; /* Of its facts. */
} OwnedRecord;

/* A partner's message, and the stored records of the kind that it has. */
typedef struct {
    Work *work;
    Message *message;
    Message sender;           /* The message, as its rights are asked. */
    GHashTable *records;      /* By record_name. */
    GHashTable *site_aliases; /* What each stands for. */
    Admission admission;
} Gate;

static void cut_row(Str row, Str values[static MAX_FACT_FIELDS])
{
    str_cut(&row, '\t');
    table_next(&row, values, MAX_FACT_FIELDS);
}

/* Stored records */

/* The same for all keys whose facts the rules take for one thing. */
static const char *record_name(const Gate *self, FactKind kind, const char *key)
{
    Arena *arena = self->work->arena;
    Str rest = str_of(key), first = str_cut(&rest, '\t');
    if (kind == FACT_ALIAS) {
        bool is_type = choice_index(CHOICES("VESSEL", "SITE", "OPERATOR"), arena_copy(arena, first).p) < 0;
        return arena_printf(arena, "%.*s\t%s", STR_ARG(is_type ? STR("TYPE") : first),
                            name_folded(str_cut(&rest, '\t'), arena));
    }
    if (kind != FACT_SITE)
        return arena_copy(arena, first).p;
    const char *site = name_folded(first, arena), *meant = g_hash_table_lookup(self->site_aliases, site);
    return meant ? meant : site;
}

static GHashTable *fetch_site_aliases(Work *work)
{
    GHashTable *aliases = arena_table(work->arena);
    Rows rows =
        db_query(work->tx, "SELECT body FROM ocean_facts WHERE flow = :flow AND kind = :kind ORDER BY serial",
                 work->flow, PARAM(kind, (int)FACT_ALIAS));
    for (Str row, values[MAX_FACT_FIELDS]; rows_next(&rows, &row);) {
        cut_row(row, values);
        if (str_is(values[ALIAS_KIND], "SITE"))
            g_hash_table_insert(aliases, (void *)name_folded(values[ALIAS_ALIAS], work->arena),
                                (void *)name_folded(values[ALIAS_NAME], work->arena));
    }
    return aliases;
}

/* Only deltas and calls can be found by their keys alone. */
static Rows fetch_facts(Work *work, const FactRows *packs, size_t n)
{
    FactKind kind = packs->kind;
    if (kind != FACT_DELTA && kind != FACT_CALL)
        return db_query(
            work->tx,
            "SELECT key, owner, '' FROM ocean_facts WHERE flow = :flow AND kind = :kind ORDER BY since",
            work->flow, (int)kind);
    Strs keys = {0};
    for (size_t i = 0; i < n; i++)
        list_add(work->arena, &keys, str_of(packs[i].key));
    return db_query(
        work->tx,
        "SELECT key, owner, body FROM ocean_facts WHERE flow = :flow AND kind = :kind AND key IN :keys",
        work->flow, (int)kind, db_texts(&keys));
}

/* A record's first fact says whose it is, so a line that we add to a partner's OTT is that partner's too. */
static void fetch_records(Gate *self, const FactRows *packs, size_t n)
{
    Arena *arena = self->work->arena;
    self->records = arena_table(arena);
    if (packs->kind == FACT_SITE)
        self->site_aliases = fetch_site_aliases(self->work);
    Rows rows = fetch_facts(self->work, packs, n);
    const char *key, *owner;
    for (Str row; rows_next(&rows, &key, &owner, &row);) {
        const char *name = record_name(self, packs->kind, key);
        OwnedRecord *record = g_hash_table_lookup(self->records, name);
        if (!record) {
            record = arena_make(arena, OwnedRecord, 1);
            *record = (OwnedRecord){.owner = owner, .row = row};
            g_hash_table_insert(self->records, (void *)name, record);
        }
        list_add(arena, &record->keys, str_of(key));
    }
}

/* Facts that have names */

static bool call_values_agree(size_t field, Str a, Str b)
{
    if (field == CALL_OMITTED)
        return fact_says_yes(a) == fact_says_yes(b);
    if (field < CALL_ARRIVAL || field > CALL_ACTUAL_DEPARTURE)
        return str_equal_words(a, b);
    Moment x = fact_moment(a), y = fact_moment(b);
    return x.seconds == y.seconds && x.is_utc == y.is_utc && x.whole_day == y.whole_day;
}

/* Whether the row says nothing of a call's stay that the stored one does not. It may say less. */
static bool repeats_call(Str row, Str stored_row)
{
    Str said[MAX_FACT_FIELDS], stored[MAX_FACT_FIELDS];
    cut_row(row, said);
    cut_row(stored_row, stored);
    for (size_t field = CALL_VESSEL; field <= CALL_OMITTED; field++)
        if (said[field].n > 0 && !call_values_agree(field, said[field], stored[field]))
            return false;
    return true;
}

static void refuse(Gate *self, const FactRows *packed, const char *owner, bool is_only_row)
{
    Work *work = self->work;
    Str values[MAX_FACT_FIELDS];
    cut_row(packed->rows, values);
    RefusedRow row = {.kind = packed->kind,
                      .values = values,
                      .arrival = self->message->arrival,
                      .file = self->message->file,
                      .line = packed->line,
                      .sender = self->message->origin.partner,
                      .owner = owner};
    self->admission.n_refused++;
    if (is_only_row) {
        refused_row_report(&row, self->message);
        return;
    }
    Message refused = refused_row_case(&row, &((const OceanSettings *)work->settings)->rules, work->arena);
    work_add_case(work, &refused);
}

static void hand_over(Gate *self, FactKind kind, OwnedRecord *record)
{
    const char *owner = message_next_owner(&self->sender, record->owner);
    if (g_strcmp0(owner, record->owner) == 0)
        return;
    record->owner = owner;
    db_exec(self->work->tx,
            "UPDATE ocean_facts SET owner = :owner WHERE flow = :flow AND kind = :kind AND key IN :keys",
            owner, self->work->flow, (int)kind, db_texts(&record->keys));
}

static void admit_named(Gate *self, FactRows packed, bool is_only_row)
{
    OwnedRecord *record = g_hash_table_lookup(self->records, record_name(self, packed.kind, packed.key));
    if (record && !message_may_change(&self->sender, record->owner)) {
        if (packed.kind != FACT_CALL || !repeats_call(packed.rows, record->row))
            refuse(self, &packed, record->owner, is_only_row);
        return;
    }
    if (record)
        hand_over(self, packed.kind, record);
    packed.owner = record ? record->owner : message_owner(&self->sender);
    list_add(self->work->arena, &self->admission.packs, packed);
}

/* Facts that a run judges */

static bool is_judged_by_run(FactKind kind)
{
    return kind == FACT_MOVE || kind == FACT_REPORT || kind == FACT_RETRACTION;
}

static SenderRights rights_of(const Message *sender)
{
    if (sender->is_given)
        return RIGHTS_GIVEN;
    return message_may_change(sender, OWNER_US) ? RIGHTS_ALL : RIGHTS_OWN;
}

/* A report or a retraction keeps its effect, even if it comes again with fewer rights. */
static void admit_for_run(Gate *self, FactRows packed)
{
    Work *work = self->work;
    packed.owner = message_owner(&self->sender);
    packed.rights = rights_of(&self->sender);
    if (packed.key)
        packed.key = arena_printf(work->arena, "%s%s", packed.key, packed.owner);
    if (packed.key && packed.rights > RIGHTS_OWN)
        db_exec(work->tx,
                "UPDATE ocean_facts SET rights = :rights WHERE flow = :flow AND kind = :kind AND key = :key "
                "AND rights < :rights",
                (int)packed.rights, work->flow, (int)packed.kind, packed.key);
    list_add(work->arena, &self->admission.packs, packed);
}

Admission ownership_admit(Work *work, Message *message, const FactRowsList *packs)
{
    if (!message->origin.partner)
        return (Admission){.packs = *packs};

    /* The job's cases hold one sender's facts, so a retry must not widen that sender's rights. */
    Gate self = {.work = work, .message = message, .sender = *message};
    self.sender.by_job = false;

    for (size_t from = 0, to = 0; from < packs->n; from = to) {
        FactKind kind = packs->items[from].kind;
        while (to < packs->n && packs->items[to].kind == kind)
            to++;
        if (!is_judged_by_run(kind))
            fetch_records(&self, packs->items + from, to - from);
        for (size_t i = from; i < to; i++) {
            if (is_judged_by_run(kind))
                admit_for_run(&self, packs->items[i]);
            else
                admit_named(&self, packs->items[i], packs->n == 1);
        }
    }
    return self.admission;
}

const char *ownership_find(Work *work, FactKind kind, Str id)
{
    Rows rows = db_query(work->tx,
                         "SELECT owner FROM ocean_facts WHERE flow = :flow AND kind = :kind AND key = :key "
                         "AND owner <> ''",
                         work->flow, (int)kind, PARAM(key, fact_key(kind, &id, work->arena)));
    const char *owner = NULL;
    rows_next(&rows, &owner);
    return owner;
}
