#include "format/codes/private.h"

#include "base/builtin.h"

#include <pthread.h>
#include <stdatomic.h>

/* Nearly all codes are up to three letters or digits. Those index a set of bits, six bits to a character. */
enum { SHORT_LENGTH = 3, SHORT_CODES = 1 << (6 * SHORT_LENGTH), NOT_SHORT = -1 };

/* A hub may have a thousand flows, each with its tables. So the bits are in pages, and a table shares each,
 * with a built-in table or with all that lack it, until it changes that page. */
enum { N_PAGES = 64, PAGE_CODES = SHORT_CODES / N_PAGES };

typedef struct {
    uint64_t words[PAGE_CODES / 64];
} CodePage;

static const CodePage EMPTY_PAGE;

#define ADD_IT "add it to `tables: %s`."

typedef struct {
    const char *name, *noun, *problem, *advice;
    bool partial;
} Subject;

static const Subject BUILT_IN[] = {
    {"airports", "airport or city", "unknown-airport", "Use its IATA code, such as FRA"},
    {"airlines", "airline", "unknown-airline", "Use its IATA or ICAO code, such as LH or DLH",
     .partial = true},
    {"prefixes", "airline's prefix", "unknown-prefix", "Check it against the master waybill",
     .partial = true},
    {"countries", "country", "unknown-country", "Use its ISO code, such as GB for the United Kingdom"},
    {"currencies", "currency", "unknown-currency", "Use its ISO code, such as EUR"},
};

/* The one thing that changes while threads read: so it is asked only after a miss. */
typedef struct {
    pthread_mutex_t lock;
    GHashTable *codes; /* Each is its table's name, a space and the code. */
    atomic_bool any;
    int64_t version;
} Added;

struct CodeTable {
    Subject subject;
    Added *added; /* NULL for a layout's own. */
    GHashTable *others;
    const CodePage *pages[N_PAGES];
    bool owns[N_PAGES];
    Arena *arena;
};

struct CodeTables {
    Arena *arena;
    LIST_OF(CodeTable *) list;
    Strs own;
    Added *added;
};

static int short_index(Str code)
{
    if (code.n > SHORT_LENGTH)
        return NOT_SHORT;
    int index = 0;
    for (size_t i = 0; i < code.n; i++) {
        if (code.p[i] < '0' || code.p[i] > 'Z')
            return NOT_SHORT;
        index = index << 6 | (code.p[i] - '0' + 1);
    }
    return index;
}

__attribute__((noinline)) static bool has_other(const CodeTable *table, Str code)
{
    g_autofree char *key = g_strndup(code.p, code.n);
    return g_hash_table_contains(table->others, key);
}

__attribute__((noinline)) static bool has_added(const CodeTable *table, Str code)
{
    if (!table->added || !table->added->any)
        return false;
    g_autofree char *key = g_strdup_printf("%s %.*s", table->subject.name, STR_ARG(code));
    pthread_mutex_lock(&table->added->lock);
    bool found = g_hash_table_contains(table->added->codes, key);
    pthread_mutex_unlock(&table->added->lock);
    return found;
}

static bool has_short(const CodeTable *table, unsigned index)
{
    return table->pages[index / PAGE_CODES]->words[index % PAGE_CODES / 64] >> (index % 64) & 1;
}

bool code_table_has(const CodeTable *table, Str code)
{
    int index = short_index(code);
    return (index == NOT_SHORT ? has_other(table, code) : has_short(table, (unsigned)index)) ||
           has_added(table, code);
}

void code_tables_set_added(const CodeTables *tables, Strs codes, int64_t version)
{
    Added *added = tables->added;
    pthread_mutex_lock(&added->lock);
    if (version > added->version) {
        g_hash_table_remove_all(added->codes);
        for (size_t i = 0; i < codes.n; i++)
            g_hash_table_add(added->codes, g_strndup(codes.items[i].p, codes.items[i].n));
        added->any = codes.n > 0;
        added->version = version;
    }
    pthread_mutex_unlock(&added->lock);
}

static void page_add(CodePage *page, int index)
{
    page->words[index % PAGE_CODES / 64] |= UINT64_C(1) << (index % 64);
}

static CodePage *own_page(CodeTable *table, int number)
{
    if (!table->owns[number]) {
        CodePage *copy = arena_make(table->arena, CodePage, 1);
        *copy = *table->pages[number];
        table->pages[number] = copy;
        table->owns[number] = true;
    }
    return (CodePage *)table->pages[number];
}

void code_table_add(CodeTable *table, Str code)
{
    g_autofree char *upper = g_ascii_strup(code.p, (gssize)code.n);
    int index = short_index(str_of(upper));
    if (index != NOT_SHORT)
        page_add(own_page(table, index / PAGE_CODES), index);
    else
        g_hash_table_add(table->others, g_steal_pointer(&upper));
}

void code_table_clear(CodeTable *table)
{
    for (size_t i = 0; i < N_PAGES; i++) {
        table->pages[i] = &EMPTY_PAGE;
        table->owns[i] = false;
    }
    g_hash_table_remove_all(table->others);
}

void code_table_set_partial(CodeTable *table, bool partial)
{
    table->subject.partial = partial;
}

bool code_table_is_partial(const CodeTable *table)
{
    return table->subject.partial;
}

void code_table_report_miss(const CodeTable *table, bool lenient, Place place, Problems *problems)
{
    const Subject *subject = &table->subject;
    problem_add(problems, &(ProblemDef){subject->problem, .warning = lenient}, place,
                "It is not a known %s%s. %s, or if it is right " ADD_IT, subject->noun,
                subject->partial ? ", but the table is partial" : "", subject->advice, subject->name);
    problem_word_for_partner(problems, "It is not a known %s. %s, or tell us if it is right.", subject->noun,
                             subject->advice);
}

static CodeTable *find(const CodeTables *tables, const char *name)
{
    for (size_t i = 0; i < tables->list.n; i++)
        if (g_str_equal(tables->list.items[i]->subject.name, name))
            return tables->list.items[i];
    return NULL;
}

const CodeTable *code_tables_get(const CodeTables *tables, const char *name)
{
    return find(tables, name);
}

Strs code_tables_names(const CodeTables *tables, Arena *arena)
{
    Strs names = {0};
    for (size_t i = 0; i < tables->list.n; i++)
        list_add(arena, &names, str_of(tables->list.items[i]->subject.name));
    return names;
}

const char *code_tables_missed(const CodeTables *tables, const Problem *problem)
{
    for (size_t i = 0; i < tables->list.n; i++) {
        const Subject *subject = &tables->list.items[i]->subject;
        g_autofree char *advice = g_strdup_printf(ADD_IT, subject->name);
        if (g_str_equal(problem->code, subject->problem) && g_str_has_suffix(problem->message, advice))
            return subject->name;
    }
    return NULL;
}

static GHashTable *set_new(Arena *arena)
{
    return arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     (GDestroyNotify)g_hash_table_unref);
}

static CodeTable *table_new(Arena *arena)
{
    CodeTable *table = arena_make(arena, CodeTable, 1);
    *table = (CodeTable){.others = set_new(arena), .arena = arena};
    code_table_clear(table);
    return table;
}

const CodeTable *code_table_of(Strs codes, Arena *arena)
{
    CodeTable *table = table_new(arena);
    for (size_t i = 0; i < codes.n; i++)
        code_table_add(table, codes.items[i]);
    return table;
}

static CodeTable *add_table(CodeTables *tables, Subject subject)
{
    CodeTable *table = table_new(tables->arena);
    table->subject = subject;
    table->added = tables->added;
    list_add(tables->arena, &tables->list, table);
    return table;
}

CodeTable *code_tables_ensure(CodeTables *tables, const char *name)
{
    CodeTable *table = find(tables, name);
    if (table)
        return table;
    Str kept = arena_copy(tables->arena, str_of(name));
    list_add(tables->arena, &tables->own, kept);
    return add_table(tables, (Subject){kept.p, "code", "unknown-code", "Correct it"});
}

Strs code_tables_own(const CodeTables *tables)
{
    return tables->own;
}

static CodePage built_in_pages[G_N_ELEMENTS(BUILT_IN)][N_PAGES];

static void load_built_in_codes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN); i++) {
        g_autofree char *path = g_strdup_printf("codes/%s.txt", BUILT_IN[i].name);
        for (Str rest = builtin_file(path); rest.n > 0;) {
            int index = short_index(str_cut(&rest, '\n'));
            g_assert(index != NOT_SHORT);
            page_add(&built_in_pages[i][index / PAGE_CODES], index);
        }
    }
}

const CodeTables *code_tables_load(const Node *setting, Arena *arena, GError **error)
{
    CodeTables *tables = arena_make(arena, CodeTables, 1);
    tables->arena = arena;
    tables->added = arena_make(arena, Added, 1);
    *tables->added = (Added){PTHREAD_MUTEX_INITIALIZER, set_new(arena)};

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_built_in_codes);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_IN); i++) {
        CodeTable *table = add_table(tables, BUILT_IN[i]);
        for (size_t page = 0; page < N_PAGES; page++)
            table->pages[page] = &built_in_pages[i][page];
    }
    return !setting || code_tables_apply(tables, setting, error) ? tables : NULL;
}

Str code_airline_as_iata(Str code)
{
    enum { ICAO_LENGTH = 3 };
    for (Str rest = code.n == ICAO_LENGTH ? builtin_file("codes/airline-pairs.txt") : STR(""); rest.n > 0;) {
        Str iata = str_cut(&rest, '\n'), icao = str_cut(&iata, ' ');
        if (str_equal(icao, code))
            return iata;
    }
    return code;
}
