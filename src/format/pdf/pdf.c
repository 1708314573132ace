#include "format/pdf/pdf.h"

#include <cairo-pdf.h>
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <pango/pangocairo.h>

enum {
    PAGE_WIDTH = 595,
    PAGE_HEIGHT = 842,
    MARGIN = (PAGE_WIDTH - PDF_WIDTH) / 2,
    BOTTOM = PAGE_HEIGHT - 64
};
enum { MAX_PIXELS = 50 * 1000 * 1000, PRINTED_SIDE = 1280, MAX_CHARACTERS = 4000, MAX_TEXT_HEIGHT = 600 };

#define FIRST_STRONG_ISOLATE "\xe2\x81\xa8"

struct Pdf {
    Arena *arena;
    const char *title;
    GString *bytes;
    cairo_t *cairo;
    PangoContext *pango;
    double y;
    int page;
    const PdfRow *heading;
};

struct PdfPicture {
    int width, height;
    Str jpeg;
};

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned n)
{
    g_string_append_len(bytes, (const char *)data, n);
    return CAIRO_STATUS_SUCCESS;
}

Pdf *pdf_new(const char *title, Arena *arena)
{
    Pdf *pdf = arena_make(arena, Pdf, 1);
    *pdf = (Pdf){arena, title, arena_string(arena), .y = MARGIN, .page = 1};
    cairo_surface_t *surface =
        cairo_pdf_surface_create_for_stream(collect, pdf->bytes, PAGE_WIDTH, PAGE_HEIGHT);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Crossdock");
    pdf->cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    pdf->pango = pango_cairo_create_context(pdf->cairo);
    pango_context_set_round_glyph_positions(pdf->pango, FALSE);
    return pdf;
}

/* Pictures */

/* A size of nothing makes the loader give up before it allocates. */
static void limit_size(GdkPixbufLoader *loader, int width, int height, void *unused G_GNUC_UNUSED)
{
    double scale = MIN(1.0, (double)PRINTED_SIDE / MAX(width, height));
    if ((int64_t)width * height > MAX_PIXELS)
        gdk_pixbuf_loader_set_size(loader, 0, 0);
    else
        gdk_pixbuf_loader_set_size(loader, MAX(1, (int)(width * scale)), MAX(1, (int)(height * scale)));
}

const PdfPicture *pdf_picture(Pdf *pdf, Str bytes)
{
    g_autoptr(GdkPixbufLoader) loader =
        gdk_pixbuf_loader_new_with_type(str_starts(bytes, STR("\x89PNG")) ? "png" : "jpeg", NULL);
    if (!loader)
        return NULL;
    g_signal_connect(loader, "size-prepared", G_CALLBACK(limit_size), NULL);
    if (!gdk_pixbuf_loader_write(loader, (const guchar *)bytes.p, bytes.n, NULL) ||
        !gdk_pixbuf_loader_close(loader, NULL) || !gdk_pixbuf_loader_get_pixbuf(loader))
        return NULL;
    g_autoptr(GdkPixbuf) upright =
        gdk_pixbuf_apply_embedded_orientation(gdk_pixbuf_loader_get_pixbuf(loader));
    int width = gdk_pixbuf_get_width(upright), height = gdk_pixbuf_get_height(upright);
    g_autoptr(GdkPixbuf) on_white = gdk_pixbuf_composite_color_simple(
        upright, width, height, GDK_INTERP_NEAREST, 255, 8, 0xffffff, 0xffffff);
    char *jpeg;
    size_t size;
    if (!gdk_pixbuf_save_to_buffer(on_white, &jpeg, &size, "jpeg", NULL, "quality", "85", NULL))
        return NULL;
    PdfPicture *picture = arena_make(pdf->arena, PdfPicture, 1);
    *picture = (PdfPicture){width, height, {arena_own(pdf->arena, jpeg, g_free), size}};
    return picture;
}

static double picture_scale(const PdfCell *cell)
{
    return MIN(cell->width / cell->picture->width, cell->height / cell->picture->height);
}

/* The file gets the JPEG, so the surface's own pixels are never looked at. */
static void draw_picture(cairo_t *cairo, const PdfCell *cell, double y)
{
    const PdfPicture *picture = cell->picture;
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, picture->width, picture->height);
    cairo_surface_set_mime_data(surface, CAIRO_MIME_TYPE_JPEG, (const unsigned char *)picture->jpeg.p,
                                picture->jpeg.n, NULL, NULL);
    cairo_save(cairo);
    cairo_translate(cairo, MARGIN + cell->x, y);
    cairo_scale(cairo, picture_scale(cell), picture_scale(cell));
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(surface);
}

/* Text */

static void use_colour(cairo_t *cairo, uint32_t colour)
{
    cairo_set_source_rgb(cairo, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0);
}

static PangoLayout *lay_out(const Pdf *pdf, const PdfCell *cell)
{
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Noto Sans, DejaVu Sans");
    pango_font_description_set_absolute_size(font, cell->style.size * PANGO_SCALE);
    pango_font_description_set_weight(font, cell->style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    /* Each line is a run with its own direction, so that Arabic reads rightly and still keeps to its column.
     */
    g_autofree char *start =
        g_utf8_substring(cell->text, 0, MIN(g_utf8_strlen(cell->text, -1), MAX_CHARACTERS));
    g_autoptr(GString) text = g_string_append(g_string_new(FIRST_STRONG_ISOLATE), start);
    g_string_replace(text, "\n", "\n" FIRST_STRONG_ISOLATE, 0);

    PangoLayout *layout = pango_layout_new(pdf->pango);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_width(layout, pango_units_from_double(cell->width));
    pango_layout_set_height(layout, MAX_TEXT_HEIGHT * PANGO_SCALE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_alignment(layout, cell->style.right ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_text(layout, text->str, -1);
    return layout;
}

static void draw_text(cairo_t *cairo, const PdfCell *cell, PangoLayout *layout, double y)
{
    use_colour(cairo, cell->style.colour);
    cairo_move_to(cairo, MARGIN + cell->x, y);
    pango_cairo_show_layout(cairo, layout);
}

/* Pages */

static void draw_band(cairo_t *cairo, uint32_t colour, double y, double height)
{
    use_colour(cairo, colour);
    cairo_rectangle(cairo, MARGIN, y, PDF_WIDTH, height);
    cairo_fill(cairo);
}

static void end_page(Pdf *pdf)
{
    enum { NUMBER_WIDTH = 60, GREY = 0x667085 };
    const PdfCell foot[] = {{0, PDF_WIDTH - NUMBER_WIDTH, pdf->title, {7.5, .colour = GREY}},
                            {PDF_WIDTH - NUMBER_WIDTH,
                             NUMBER_WIDTH,
                             arena_printf(pdf->arena, "Page %d", pdf->page++),
                             {7.5, .right = true, .colour = GREY}}};
    for (size_t i = 0; i < G_N_ELEMENTS(foot); i++) {
        g_autoptr(PangoLayout) layout = lay_out(pdf, &foot[i]);
        draw_text(pdf->cairo, &foot[i], layout, BOTTOM + 18);
    }
    cairo_show_page(pdf->cairo);
    pdf->y = MARGIN;
}

static double height_of(const PdfCell *cell, PangoLayout *layout)
{
    int height = 0;
    if (layout)
        pango_layout_get_size(layout, NULL, &height);
    return cell->picture ? picture_scale(cell) * cell->picture->height : pango_units_to_double(height);
}

void pdf_add(Pdf *pdf, const PdfRow *row)
{
    PangoLayout *layouts[PDF_MAX_CELLS] = {0};
    double height = 0;
    for (size_t i = 0; i < PDF_MAX_CELLS; i++) {
        const PdfCell *cell = &row->cells[i];
        layouts[i] = cell->text && !cell->picture ? lay_out(pdf, cell) : NULL;
        double its = height_of(cell, layouts[i]) + 2 * row->padding;
        height = MAX(height, its);
    }
    pdf->y += row->above;
    if (pdf->y + height + row->keep > BOTTOM) {
        end_page(pdf);
        if (pdf->heading)
            pdf_add(pdf, pdf->heading);
    }
    if (row->fill)
        draw_band(pdf->cairo, row->fill, pdf->y, height);
    for (size_t i = 0; i < PDF_MAX_CELLS; i++) {
        if (row->cells[i].picture)
            draw_picture(pdf->cairo, &row->cells[i], pdf->y + row->padding);
        else if (layouts[i])
            draw_text(pdf->cairo, &row->cells[i], layouts[i], pdf->y + row->padding);
        g_clear_object(&layouts[i]);
    }
    pdf->y += height;
    if (row->ruled)
        draw_band(pdf->cairo, 0xd0d5dd, pdf->y - 0.5, 0.5);
}

void pdf_add_heading(Pdf *pdf, const PdfRow *row)
{
    pdf->heading = NULL;
    if (!row)
        return;
    pdf_add(pdf, row);
    PdfRow *repeated = memcpy(arena_make(pdf->arena, PdfRow, 1), row, sizeof *row);
    repeated->above = 0;
    pdf->heading = repeated;
}

Str pdf_finish(Pdf *pdf)
{
    end_page(pdf);
    g_object_unref(pdf->pango);
    cairo_surface_finish(cairo_get_target(pdf->cairo));
    cairo_destroy(pdf->cairo);
    return str_of_string(pdf->bytes);
}
