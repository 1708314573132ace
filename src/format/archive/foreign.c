#include "format/archive/foreign.h"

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

#define BYTES(literal) literal, sizeof(literal) - 1

/* The first that fits counts. */
static const Signature BINARY[] = {
    {&PDF, 0, {BYTES("%PDF-")}},
    {&PICTURE, 0, {BYTES("\x89PNG")}},
    {&PICTURE, 0, {BYTES("\xff\xd8\xff")}},
    {&PICTURE, 0, {BYTES("GIF87a")}},
    {&PICTURE, 0, {BYTES("GIF89a")}},
    {&PICTURE, 0, {BYTES("II*\0")}},
    {&PICTURE, 0, {BYTES("MM\0*")}},
    {&PICTURE, 8, {BYTES("WEBPVP8")}},
    {&PICTURE, 4, {BYTES("ftypheic")}},
    {&OPEN_SHEET, 30, {BYTES("mimetypeapplication/vnd.oasis.opendocument.spreadsheet")}},
    {&OPEN_DOCUMENT, 30, {BYTES("mimetypeapplication/vnd.oasis.opendocument.")}},
    {&OLD_WORKBOOK, 0, {BYTES("\xd0\xcf\x11\xe0")}},
    {&RTF, 0, {BYTES("{\\rtf")}},
    {&OTHER_ARCHIVE, 0, {BYTES("7z\xbc\xaf")}},
    {&OTHER_ARCHIVE, 0, {BYTES("Rar!\x1a")}},
    {&OTHER_ARCHIVE, 257, {BYTES("ustar\0")}},
    {&OTHER_ARCHIVE, 257, {BYTES("ustar  \0")}},
};

/* These may follow white space, and have any case. */
static const Signature TEXT[] = {
    {&WEB_PAGE, 0, {BYTES("<!DOCTYPE html")}},
    {&WEB_PAGE, 0, {BYTES("<html")}},
    {&WEB_PAGE, 0, {BYTES("<head>")}},
    {&WEB_PAGE, 0, {BYTES("<meta ")}},
    {&WEB_PAGE, 0, {BYTES("<div")}},
    {&WEB_PAGE, 0, {BYTES("<table")}},
    {&PICTURE, 0, {BYTES("<svg")}},
    {&X12, 0, {BYTES("ISA*0")}},
    {&X12, 0, {BYTES("ISA|0")}},
    {&X12, 0, {BYTES("ISA~0")}},
    {&X12, 0, {BYTES("ISA^0")}},
    {&FWB, 0, {BYTES("FWB/")}},
};

/* A Cargo-IMP message may stand under a line of addresses, such as "QK FRAFMLH", and one of its sender. */
static Str without_addresses(Str text)
{
    Str rest = text, addresses = str_cut(&rest, '\n'), sender = str_cut(&rest, '\n');
    return str_starts(addresses, STR("Q")) && str_starts(sender, STR(".")) ? rest : text;
}

static const Format *format_of(Str bytes)
{
    for (const Signature *one = BINARY; one < BINARY + G_N_ELEMENTS(BINARY); one++)
        if (str_starts(str_skip(bytes, one->offset), one->bytes))
            return one->format;
    Str text = without_addresses(str_trim(without_bom(str_head(bytes, FOREIGN_HEAD))));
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
