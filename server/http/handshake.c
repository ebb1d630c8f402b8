// SHA-1 (FIPS 180-4) guards no secret here, and is only ever given 60 bytes, which make two blocks.

#include "server/http/handshake.h"

#include <stdint.h>
#include <string.h>

enum { KEY_BYTES = 24, SUFFIX_BYTES = 36, BLOCK_BYTES = 64, DIGEST_WORDS = 5, DIGEST_BITS = 160, ROUNDS = 80 };

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char suffix[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t mix(size_t round, uint32_t b, uint32_t c, uint32_t d)
{
    switch (round / 20) {
    case 0:
        return ((b & c) | (~b & d)) + 0x5A827999;
    case 1:
        return (b ^ c ^ d) + 0x6ED9EBA1;
    case 2:
        return ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC;
    default:
        return (b ^ c ^ d) + 0xCA62C1D6;
    }
}

static void digest_block(uint32_t digest[DIGEST_WORDS], const uint8_t *block)
{
    uint32_t schedule[ROUNDS] = {0};
    for (size_t i = 0; i < BLOCK_BYTES; i++) {
        schedule[i / 4] = schedule[i / 4] << 8 | block[i];
    }
    for (size_t i = BLOCK_BYTES / 4; i < ROUNDS; i++) {
        schedule[i] = rotate(schedule[i - 3] ^ schedule[i - 8] ^ schedule[i - 14] ^ schedule[i - 16], 1);
    }
    uint32_t work[DIGEST_WORDS];
    memcpy(work, digest, sizeof work);
    for (size_t i = 0; i < ROUNDS; i++) {
        uint32_t first = rotate(work[0], 5) + mix(i, work[1], work[2], work[3]) + work[4] + schedule[i];
        memcpy(work, (uint32_t[]){first, work[0], rotate(work[1], 30), work[2], work[3]}, sizeof work);
    }
    for (size_t i = 0; i < DIGEST_WORDS; i++) {
        digest[i] += work[i];
    }
}

bool handshake_key_is_valid(const char *key)
{
    return key != NULL && strspn(key, alphabet) == KEY_BYTES - 2 && strcmp(key + KEY_BYTES - 2, "==") == 0;
}

handshake_proof handshake_prove(const char *key)
{
    enum { SIZE = KEY_BYTES + SUFFIX_BYTES, BITS = SIZE * 8, LAST = 2 * BLOCK_BYTES - 1 };
    uint8_t padded[LAST + 1] = {[SIZE] = 0x80, [LAST - 1] = BITS >> 8, [LAST] = BITS & 0xFF};
    memcpy(padded, key, KEY_BYTES);
    memcpy(padded + KEY_BYTES, suffix, SUFFIX_BYTES);
    uint32_t digest[DIGEST_WORDS + 1] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
    digest_block(digest, padded);
    digest_block(digest, padded + BLOCK_BYTES);

    handshake_proof proof = {.text[sizeof proof.text - 2] = '='};
    for (size_t bit = 0; bit < DIGEST_BITS; bit += 6) {
        uint64_t pair = (uint64_t)digest[bit / 32] << 32 | digest[bit / 32 + 1];
        proof.text[bit / 6] = alphabet[pair >> (58 - bit % 32) & 63];
    }
    return proof;
}
