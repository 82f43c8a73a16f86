/* Terms, which say how a value was computed, and origins, which say where a secret has been.
 *
 * Neither grows with the run. Old terms are forgotten, and an instruction has a few origins for
 * each call stack: the first ways by which secrets reached it.
 */
#include "index.h"
#include "parts.h"

enum { MAX_VARIANTS = 16 };

static bool is_same(const term *a, const term *b) {
    return a->op == b->op && a->size == b->size && a->imm == b->imm && a->value == b->value &&
           a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->operands[2] == b->operands[2];
}

/* Reuse a recent term if it is the same, so that equal values mostly have equal numbers. */
static void make(proof *p, term wanted, bool is_unique, slot *out) {
    uint64_t hash = scramble((uint64_t)wanted.value + ((uint64_t)wanted.op << 8 | wanted.size));
    hash = scramble(hash + wanted.imm + wanted.operands[0]);
    uint64_t *recent = &p->recent_terms[scramble(hash + wanted.operands[1]) % RECENT_TERMS];
    term *found = is_unique ? NULL : term_at(p, *recent);
    if (found && p->now.term_count - *recent < MAX_TERMS / 2 && is_same(found, &wanted)) {
        out->varies &= found->varies;
        out->secret &= found->is_secret ? out->varies : 0;
    } else {
        *recent = ++p->now.term_count;
        found = &p->terms[*recent % MAX_TERMS];
        *found = wanted;
        cancel_linear(p, found, *recent, out);
        found->varies = out->varies;
    }
    out->term = *recent;
}

static term blank(operation op, uint64_t imm, const slot *value) {
    return (term){
        .value = value->value, .imm = imm, .op = (uint8_t)op, .size = (uint8_t)value->size};
}

void term_invent(proof *p, operation op, uint64_t imm, slot *out) {
    term wanted = blank(op, imm, out);
    wanted.is_secret = out->secret != 0;
    make(p, wanted, !imm && op != OP_CONST, out);
}

/* (x ^ y) ^ y is x. Returns 0 if `mixed` is no XOR of `known`. */
static uint64_t other_side(proof *p, uint64_t mixed, uint64_t known) {
    const term *whole = term_at(p, mixed);
    const bool is_first = whole && whole->operands[0] == known;
    if (!whole || whole->op != OP_XOR || !(is_first || whole->operands[1] == known)) {
        return 0;
    }
    return whole->operands[is_first];
}

/* Returns an earlier term that equals this one, or 0. */
static uint64_t simplified(proof *p, const term *wanted) {
    const uint64_t a = wanted->operands[0], b = wanted->operands[1];
    if (wanted->op == OP_XOR) {
        const uint64_t left = other_side(p, a, b);
        return left ? left : other_side(p, b, a);
    }
    const term *whole = term_at(p, a);
    if (wanted->op == OP_EXTRACT && !wanted->imm && whole && whole->op >= OP_PIECE &&
        whole->op <= OP_SEXT) {
        const term *low = term_at(p, whole->operands[0]);
        return low && low->size == wanted->size ? whole->operands[0] : 0;
    }
    return 0;
}

void term_apply(proof *p, operation op, uint64_t imm, uint64_t a, uint64_t b, uint64_t c,
                slot *out) {
    term wanted = blank(op, imm, out);
    wanted.operands[0] = a;
    wanted.operands[1] = b;
    wanted.operands[2] = c;
    wanted.is_secret = out->secret != 0;
    const uint64_t number = simplified(p, &wanted);
    const term *equal = term_at(p, number);
    if (op == OP_XOR && a == b) {
        out->varies = out->secret = 0;
    } else if (equal) {
        out->varies &= equal->varies;
        out->secret &= equal->is_secret ? out->varies : 0;
        out->term = number;
    } else {
        make(p, wanted, false, out);
    }
}

uint64_t term_of(proof *p, const slot *value) {
    if (value->varies || !value->size) {
        return value->term;
    }
    slot constant = *value;
    term_invent(p, OP_CONST, 0, &constant);
    return constant.term;
}

static uint32_t add_origin(proof *p, uint64_t variant, uint32_t parent) {
    const uint64_t count = p->now.origin_count;
    const uint32_t number = LOOK_UP(p, origin, p->now.site << 32 | p->now.context, variant, true);
    if (number > count) {
        p->origins[number] = (origin){(uint32_t)p->now.site, (uint32_t)p->now.context, parent,
                                      p->origins[parent].depth + 1, 0};
    }
    return number;
}

uint32_t origin_after(proof *p, uint32_t parent) {
    const uint32_t first = add_origin(p, 0, parent);
    if (!first || p->origins[first].parent == parent) {
        return first ? first : parent;
    }
    const uint32_t known =
        LOOK_UP(p, origin, p->now.site << 32 | p->now.context, parent + 1, false);
    if (known || p->origins[first].variants == MAX_VARIANTS ||
        p->now.origin_count > MAX_ORIGINS / 2) {
        return known ? known : first;
    }
    p->origins[first].variants++;
    return add_origin(p, parent + 1, parent);
}
