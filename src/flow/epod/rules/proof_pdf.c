#include "flow/epod/rules/proof_pdf.h"

#include "flow/epod/rules/goods.h"
#include "format/json/values.h"
#include "format/pdf/pdf.h"

enum { INK = 0x101828, GREY = 0x667085, PALE = 0xf2f4f7, GAP = 20, HALF = (PDF_WIDTH - GAP) / 2, INSET = 8 };
enum { GREEN = 0x067647, PALE_GREEN = 0xe7f6ec, AMBER = 0xb54708, PALE_AMBER = 0xfef3e2 };
enum { RED = 0xb42318, PALE_RED = 0xfdecea };

static const PdfStyle LABEL = {8, .colour = GREY}, BODY = {9.5, .colour = INK}, QUIET = {9.5, .colour = GREY},
                      STRONG = {11, true, .colour = INK};

typedef struct {
    const ProofPdf *proof;
    Arena *arena;
    Pdf *pdf;
    const Plan *job; /* The one that is shown; or NULL. */
    bool failed, refused;
    const char *noun, *done; /* "delivery", "Delivered" */
    GoodsLines lines;
} Page;

static const char *said(const Page *page, const char *name)
{
    return json_text_at(page->proof->result, name);
}

static const char *planned(const Page *page, size_t value)
{
    return page->job ? page->job->values[value] : "";
}

/* Goods */

static PdfRow table_row(const char *const texts[5], PdfStyle style, PdfStyle outcome)
{
    PdfStyle planned_style = style, figure = outcome;
    planned_style.right = figure.right = true;
    outcome.bold = style.bold;
    return (PdfRow){{{INSET, 84, texts[0], style},
                     {100, 160, texts[1], style},
                     {264, 50, texts[2], planned_style},
                     {320, 54, texts[3], figure},
                     {388, PDF_WIDTH - 388 - INSET, texts[4], outcome}},
                    .padding = 4.5,
                    .ruled = true};
}

static void add_goods(Page *page)
{
    if (page->lines.n == 0)
        return;
    PdfRow row =
        table_row((const char *[]){"Item", "Description", "Planned", page->done, "Remark"}, LABEL, LABEL);
    row.above = GAP;
    row.keep = 48;
    pdf_add_heading(page->pdf, &row);
    for (const GoodsLine *line = page->lines.items; line < page->lines.items + page->lines.n; line++) {
        PdfStyle style = {BODY.size, line->heads, .colour = INK};
        row = table_row((const char *[]){line->code, line->description, line->planned,
                                         *line->counted || line->heads ? line->counted : "–", line->reason},
                        style, line->differs ? (PdfStyle){BODY.size, true, .colour = AMBER} : style);
        row.fill = line->heads ? PALE : 0;
        row.keep = line->heads ? 24 : 0;
        pdf_add(page->pdf, &row);
    }
    pdf_add_heading(page->pdf, NULL);
}

/* The head of the page */

/* In the zone that it was written in, which for a phone is the customer's. */
static const char *time_in_words(const char *text, Arena *arena)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    if (!time)
        return text;
    const char *format =
        g_date_time_get_utc_offset(time) ? "%-d %B %Y, %H:%M UTC%:z" : "%-d %B %Y, %H:%M UTC";
    return arena_own(arena, g_date_time_format(time, format), g_free);
}

static void add_outcome(Page *page)
{
    size_t n_differ = 0;
    for (size_t i = 0; i < page->lines.n; i++)
        n_differ += page->lines.items[i].differs;
    bool failed = page->failed || page->refused;
    g_autofree char *done = g_ascii_strdown(page->done, -1);
    GString *text = arena_string(page->arena);
    g_string_printf(text, "%s%s", failed ? "Not " : "", failed ? done : page->done);
    if (!failed && n_differ > 0)
        g_string_append_printf(text, ", with %zu exception%s", n_differ, plural((int64_t)n_differ));
    if (page->refused)
        g_string_append(text, ": all goods refused or missing");
    if (page->failed && *said(page, "reason"))
        g_string_append_printf(text, ": %s", said(page, "reason"));

    uint32_t colour = failed ? RED : n_differ > 0 ? AMBER : GREEN;
    const char *time =
        time_in_words(said(page, *said(page, "device_time") ? "device_time" : "received"), page->arena);
    pdf_add(page->pdf, &(PdfRow){{{12, 290, text->str, {11, true, .colour = colour}},
                                  {306, PDF_WIDTH - 306 - 12, time, {10, .right = true, .colour = colour}}},
                                 .above = 14,
                                 .padding = 10,
                                 .fill = failed         ? PALE_RED
                                         : n_differ > 0 ? PALE_AMBER
                                                        : PALE_GREEN});
}

static void add_line(Page *page, const char *text, PdfStyle style, double above, double keep)
{
    if (*text)
        pdf_add(page->pdf, &(PdfRow){{{0, PDF_WIDTH, text, style}}, .above = above, .keep = keep});
}

/* A result names its items by their lines alone, so only the plan that the driver had says what they are. */
static void add_caveat(Page *page)
{
    const ProofPdf *proof = page->proof;
    if (!proof->job || (proof->seen && plan_same_work(proof->seen, proof->job)))
        return;
    add_line(page,
             proof->seen ? "The office changed this job after the driver last saw it. The customer and the "
                           "planned items are shown as the driver had them."
                         : "The office changed this job after the driver last saw it. The customer and the "
                           "planned items are shown as changed, and may not be what the driver had.",
             (PdfStyle){BODY.size, .colour = AMBER}, 10, 0);
}

static void add_note(Page *page)
{
    if (page->failed || !*said(page, "reason"))
        return;
    add_line(page, "Driver's note", LABEL, GAP, 24);
    add_line(page, said(page, "reason"), BODY, 1, 0);
}

static void add_customer(Page *page)
{
    if (*planned(page, JOB_NAME) || *planned(page, JOB_ADDRESS))
        add_line(page, "Customer", LABEL, GAP, 0);
    add_line(page, planned(page, JOB_NAME), STRONG, 1, 0);
    add_line(page, planned(page, JOB_ADDRESS), BODY, 1, 0);
    const Plan *job = page->job;
    for (size_t i = 0; job && i < job->children.n; i++) {
        const Plan *service = job->children.items[i];
        if (service->level != LEVEL_SERVICE)
            continue;
        add_line(page, arena_printf(page->arena, "Service %s", plan_key(service)), LABEL, 14, 0);
        add_line(page, service->values[SERVICE_DESCRIPTION], BODY, 1, 0);
    }
}

static void add_facts(Page *page)
{
    const json_t *position = json_object_get(page->proof->result, "position");
    const char *place = json_is_object(position)
                            ? arena_printf(page->arena, "%.5f, %.5f",
                                           json_number_value(json_object_get(position, "latitude")),
                                           json_number_value(json_object_get(position, "longitude")))
                            : "Not recorded";
    const char *const facts[][2] = {{"Load", said(page, "load")},
                                    {"Driver", said(page, "driver")},
                                    {"Vehicle", *page->proof->vehicle ? page->proof->vehicle : "–"},
                                    {"Position", place}};
    enum { STEP = (HALF + GAP) / 2 };
    PdfRow labels = {.above = 14}, values = {.above = 1};
    for (int i = 0; i < (int)G_N_ELEMENTS(facts); i++) {
        labels.cells[i] = (PdfCell){i * STEP, STEP - GAP, facts[i][0], LABEL};
        values.cells[i] = (PdfCell){i * STEP, STEP - GAP, facts[i][1], BODY};
    }
    pdf_add(page->pdf, &labels);
    pdf_add(page->pdf, &values);
}

/* Evidence */

static void add_signature(Page *page)
{
    enum { HEIGHT = 64 };
    size_t size;
    g_autofree guchar *png = g_base64_decode(said(page, "signature"), &size);
    const PdfPicture *picture = size > 0 ? pdf_picture(page->pdf, (Str){(const char *)png, size}) : NULL;
    const char *signer = said(page, "signed_by");
    add_line(page, size > 0 ? "Signed by" : *signer ? "Name given" : "Signature", LABEL, GAP, HEIGHT + 28);
    add_line(page, signer, STRONG, 1, 0);
    const char *absent = size > 0  ? "The signature cannot be shown."
                         : *signer ? "No signature was taken."
                                   : "Nobody signed.";
    pdf_add(page->pdf, &(PdfRow){{{0, HALF, absent, QUIET, picture, HEIGHT}}, .above = picture ? 6 : 1});
}

static PdfCell photo_cell(Page *page, const char *digest, double x, double height)
{
    g_autoptr(Arena) scratch = arena_new();
    Str bytes = page->proof->photo(page->proof->user, digest, scratch);
    const char *absent = bytes.n > 0 ? "This photo cannot be shown." : "This photo has not been received.";
    return (PdfCell){x, HALF, absent, QUIET, bytes.n > 0 ? pdf_picture(page->pdf, bytes) : NULL, height};
}

static void add_photos(Page *page)
{
    enum { HEIGHT = 160 };
    const json_t *photos = json_object_get(page->proof->result, "photos");
    size_t n = json_array_size(photos);
    add_line(page, n == 0 ? "" : n == 1 ? "Photo" : "Photos", LABEL, GAP, HEIGHT + 12);
    for (size_t first = 0; first < n; first += 2) {
        PdfRow row = {.padding = 6};
        for (size_t i = first; i < MIN(first + 2, n); i++)
            row.cells[i - first] = photo_cell(page, json_string_value(json_array_get(photos, i)),
                                              i > first ? HALF + GAP : 0, HEIGHT);
        pdf_add(page->pdf, &row);
    }
}

Str proof_pdf_render(const ProofPdf *proof, Arena *arena)
{
    Page page = {.proof = proof, .arena = arena, .job = proof->seen ? proof->seen : proof->job};
    page.lines = goods_compare(page.job, json_object_get(proof->result, "items"), arena);
    page.failed = g_str_equal(said(&page, "outcome"), "X");
    page.refused = !page.failed && goods_verdict(&page.lines) == GOODS_REFUSED;
    char type = *planned(&page, JOB_TYPE);
    page.noun = type == 'C' ? "collection" : type == 'S' ? "service" : "delivery";
    page.done = type == 'C' ? "Collected" : type == 'S' ? "Carried out" : "Delivered";
    const char *title =
        arena_printf(arena, "%s %s", page.failed || page.refused ? "Attempted" : "Proof of", page.noun);
    const char *job = arena_printf(arena, "Job %s", said(&page, "job"));
    page.pdf = pdf_new(arena_printf(arena, "%s · record %s · received %s", job, said(&page, "id"),
                                    time_in_words(said(&page, "received"), arena)),
                       arena);

    pdf_add(page.pdf, &(PdfRow){{{0, HALF, title, {21, true, .colour = INK}},
                                 {HALF + GAP, HALF, proof->company, {11, true, true, GREY}}}});
    add_line(&page, job, (PdfStyle){12, .colour = GREY}, 0, 0);
    add_outcome(&page);
    add_caveat(&page);
    add_customer(&page);
    add_facts(&page);
    add_goods(&page);
    add_note(&page);
    add_signature(&page);
    add_photos(&page);
    return pdf_finish(page.pdf);
}
