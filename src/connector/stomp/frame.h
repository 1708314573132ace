/* STOMP 1.2 frames, to and from bytes. There is no I/O here. */
#pragma once

#include "base/error.h"
#include "base/headers.h"

enum { FRAME_MAX_HEAD = 1 << 20 };

typedef struct {
    const char *command;
    Headers headers;
    Str body;
    int64_t size; /* Of the body as it came. Past the reader's limit, `body` is empty. */
} Frame;

typedef struct FrameReader FrameReader;

FrameReader *frame_reader_new(int64_t max_body);
void frame_reader_free(FrameReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameReader, frame_reader_free)

/* Takes from *bytes up to the end of a frame, which it gives in `arena`. If they run out first, *frame is
 * NULL and the next call goes on from there. After a failure, which is ERROR_AWAY, the reader is of no use.
 */
bool frame_read(FrameReader *reader, Str *bytes, Arena *arena, Frame **frame, GError **error);

/* Whether part of a frame has been read. Heart-beats are no part of one. */
bool frame_reader_is_inside(const FrameReader *reader);

/* A header with no value is left out. CONNECT cannot escape, so its headers must have no line ends. A body
 * that is not UTF-8, or has a NUL, gets a content-length: to JMS, that makes it bytes and not text. */
void frame_write(GString *out, const Frame *frame);
