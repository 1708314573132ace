#include "format/foreign.h"

typedef struct {
    const char *name;
    bool for_display;
} Format;

static const Format PDF = {.name = "a PDF", .for_display = true};
static const Format PICTURE = {.name = "a picture", .for_display = true};
static const Format WEB_PAGE = {.name = "a web page", .for_display = true};
static const Format OPEN_SHEET = {.name = "an OpenDocument sheet"};
static const Format OPEN_DOCUMENT = {.name = "an OpenDocument file"};
static const Format OLD_WORKBOOK = {.name = "an old xls workbook, or a locked one"};
static const Format RTF = {.name = "a word processor's RTF file"};
static const Format OTHER_ARCHIVE = {.name = "a tar, 7z or RAR archive"};
static const Format X12 = {.name = "an X12 interchange"};
static const Format FWB = {.name = "an FWB, the message for a master air waybill"};

typedef struct {
    const Format *format;
    size_t offset;
    Str bytes;
} Signature;

#define SIGNATURE(format, offset, literal)                                                                   \
    {                                                                                                        \
        &(format), offset,                                                                                   \
        {                                                                                                    \
            literal, sizeof(literal) - 1                                                                     \
        }                                                                                                    \
    }

/* The first that fits counts. */
static const Signature BINARY[] = {
    SIGNATURE(PDF, 0, "%PDF-"),
    SIGNATURE(PICTURE, 0, "\x89PNG"),
    SIGNATURE(PICTURE, 0, "\xff\xd8\xff"),
    SIGNATURE(PICTURE, 0, "GIF87a"),
    SIGNATURE(PICTURE, 0, "GIF89a"),
    SIGNATURE(PICTURE, 0, "II*\0"),
    SIGNATURE(PICTURE, 0, "MM\0*"),
    SIGNATURE(PICTURE, 8, "WEBPVP8"),
    SIGNATURE(PICTURE, 4, "ftypheic"),
    SIGNATURE(OPEN_SHEET, 30, "mimetypeapplication/vnd.oasis.opendocument.spreadsheet"),
    SIGNATURE(OPEN_DOCUMENT, 30, "mimetypeapplication/vnd.oasis.opendocument."),
    SIGNATURE(OLD_WORKBOOK, 0, "\xd0\xcf\x11\xe0"),
    SIGNATURE(RTF, 0, "{\\rtf"),
    SIGNATURE(OTHER_ARCHIVE, 0, "7z\xbc\xaf"),
    SIGNATURE(OTHER_ARCHIVE, 0, "Rar!\x1a"),
    SIGNATURE(OTHER_ARCHIVE, 257, "ustar\0"),
    SIGNATURE(OTHER_ARCHIVE, 257, "ustar  \0"),
};

/* These may follow white space, and have any case. */
static const Signature TEXT[] = {
    SIGNATURE(WEB_PAGE, 0, "<!DOCTYPE html"),
    SIGNATURE(WEB_PAGE, 0, "<html"),
    SIGNATURE(WEB_PAGE, 0, "<head>"),
    SIGNATURE(WEB_PAGE, 0, "<meta "),
    SIGNATURE(WEB_PAGE, 0, "<div"),
    SIGNATURE(WEB_PAGE, 0, "<table"),
    SIGNATURE(PICTURE, 0, "<svg"),
    SIGNATURE(X12, 0, "ISA*0"),
    SIGNATURE(X12, 0, "ISA|0"),
    SIGNATURE(X12, 0, "ISA~0"),
    SIGNATURE(X12, 0, "ISA^0"),
    SIGNATURE(FWB, 0, "FWB/"),
};

static const Format *format_of(Str bytes)
{
    for (const Signature *one = BINARY; one < BINARY + G_N_ELEMENTS(BINARY); one++)
        if (str_starts(str_skip(bytes, one->offset), one->bytes))
            return one->format;
    Str text = str_trim(without_bom(str_head(bytes, FOREIGN_HEAD)));
    for (const Signature *one = TEXT; one < TEXT + G_N_ELEMENTS(TEXT); one++)
        if (str_equal_words(str_head(text, one->bytes.n), one->bytes))
            return one->format;
    return NULL;
}

const char *foreign_format(Str bytes)
{
    const Format *format = format_of(bytes);
    return format ? format->name : NULL;
}

bool foreign_is_for_display(Str bytes)
{
    const Format *format = format_of(bytes);
    return format && format->for_display;
}

bool foreign_is_old_workbook(Str bytes)
{
    return format_of(bytes) == &OLD_WORKBOOK;
}
