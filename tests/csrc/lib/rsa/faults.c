/* The private operation, with bits flipped at one of its fault sites. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static const char *chosen_site;
static uint8_t *chosen_mask;
static size_t mask_length;

/* Afterwards the mask holds what the site held. */
void choose_fault(const char *site, uint8_t *mask, size_t length) {
    chosen_site = site;
    chosen_mask = mask;
    mask_length = length;
}

static void flip(const char *site, void *words) {
    uint8_t *bytes = words;
    for (size_t i = 0; strcmp(site, chosen_site) == 0 && i < mask_length; i++) {
        const uint8_t held = bytes[i];
        bytes[i] ^= chosen_mask[i];
        chosen_mask[i] = held;
    }
}

#define FAULT_SITE(name, words) flip(#name, words)
#define FE_WORD_BITS 64
#include "bignum/dispatch.h"
#include "rsa/private.h"
