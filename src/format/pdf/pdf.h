/* A4 pages that are filled from the top, a row at a time. Text is in any script that the machine has a font
 * for. Lengths are in points. */
#pragma once

#include "base/arena.h"

enum { PDF_WIDTH = 499 }; /* Between the margins. */

typedef struct {
    double size;
    bool bold, right;
    uint32_t colour; /* 0xRRGGBB */
} PdfStyle;

typedef struct PdfPicture PdfPicture;

typedef struct {
    double x, width;
    const char *text; /* It wraps. NULL for none. */
    PdfStyle style;
    const PdfPicture *picture; /* In place of text. It is fitted to `width` and `height`. */
    double height;
} PdfCell;

enum { PDF_MAX_CELLS = 6 };

typedef struct {
    PdfCell cells[PDF_MAX_CELLS];
    double above, padding;
    double keep;   /* So much more must fit under it, or it starts a page. */
    uint32_t fill; /* 0 for none. */
    bool ruled;    /* With a line under it. */
} PdfRow;

typedef struct Pdf Pdf;

/* `title` also stands at the foot of each page. */
Pdf *pdf_new(const char *title, Arena *arena);

void pdf_add(Pdf *pdf, const PdfRow *row);

/* Adds a row, and repeats it on each new page until the next call. NULL adds none. */
void pdf_add_heading(Pdf *pdf, const PdfRow *row);

/* Reads a JPEG or a PNG, upright and no larger than print needs. NULL if it is neither, or past 50 million
 * pixels. */
const PdfPicture *pdf_picture(Pdf *pdf, Str bytes);

/* Ends the document, and gives its bytes. */
Str pdf_finish(Pdf *pdf);
