/* What names a house: its master air waybill and its own number. */
#pragma once

#include "base/arena.h"

enum {
    PREFIX_DIGITS = 3,
    SERIAL_DIGITS = 8,
    MASTER_LENGTH = PREFIX_DIGITS + 1 + SERIAL_DIGITS,
    MAX_HOUSE_NUMBER = 12,
};

/* PREFIX-SERIAL_HOUSE, padded with NULs so that two compare as memory. It is safe in a file name. */
typedef struct {
    char text[MASTER_LENGTH + 1 + MAX_HOUSE_NUMBER + 1];
} HouseKey;

/* The parts must be right already: 3 digits, 8 digits, and a code of at most 12 in upper case. */
HouseKey key_make(Str prefix, Str serial, Str house);

/* Reads PREFIX-SERIAL and a house number as someone else wrote them. */
bool key_parse(Str master, Str house, HouseKey *key);

/* Reads PREFIX-SERIAL_HOUSE. */
bool key_read(Str text, HouseKey *key);

bool key_is_master_number(Str text);

static inline bool key_equal(const HouseKey *a, const HouseKey *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline Str key_master(const HouseKey *key)
{
    return (Str){key->text, MASTER_LENGTH};
}

static inline Str key_prefix(const HouseKey *key)
{
    return (Str){key->text, PREFIX_DIGITS};
}

static inline Str key_serial(const HouseKey *key)
{
    return (Str){key->text + PREFIX_DIGITS + 1, SERIAL_DIGITS};
}

static inline Str key_house(const HouseKey *key)
{
    return str_of(key->text + MASTER_LENGTH + 1);
}

/* Numbers the keys that it is shown, from 0, in the order in which it first sees them. */
typedef struct KeyIndex KeyIndex;

KeyIndex *key_index_new(Arena *arena);

/* A new key gets the number that follows the last one given. */
size_t key_index_number(KeyIndex *index, const HouseKey *key);

const HouseKey *key_index_key(const KeyIndex *index, size_t number);

size_t key_index_count(const KeyIndex *index);

/* The number that was given last; or 0. */
size_t key_index_last(const KeyIndex *index);

/* Two hints: that so many new keys may come, and that this one is coming. */
void key_index_make_room(KeyIndex *index, size_t more);
void key_index_prefetch(const KeyIndex *index, const HouseKey *key);
