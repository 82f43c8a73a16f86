/* Showing that a secret cancels, where marks on single bits cannot.
 *
 * GCC may turn `for (i = 0; i < 16; i++) take = i == s` into a loop that counts from -s to 16 - s.
 * Both ends are secret, but their difference is not. So each term keeps a linear form: the counter
 * is (-1)s + constant and so is the end, and their difference has no symbol left.
 *
 * What is not linear may still depend on only a few bits, and then all their values are tried.
 */
#include "parts.h"
#include "rules.h"

enum { MAX_CONE = 192, MAX_FREE_BITS = 16 };
static const uint64_t most_enumerated = (uint64_t)1 << 29; /* operations, in a whole run */

static linear_form itself(uint64_t number) {
    return (linear_form){64, 1, {number}, {1}};
}

/* A form that holds for fewer bits than are wanted is no use, but any term is its own symbol. */
static linear_form form_of(proof *p, uint64_t number, unsigned width) {
    const term *known = term_at(p, number);
    return known && known->form.width >= width ? known->form : itself(number);
}

/* Add a multiple of one form to another. Returns false if that takes too many symbols. */
static bool accumulate(linear_form *sum, linear_form more, uint64_t factor) {
    for (unsigned n = 0; n < more.count; n++) {
        unsigned at = 0;
        while (at < sum->count && sum->symbols[at] != more.symbols[n]) {
            at++;
        }
        uint64_t coefficient = at < sum->count ? sum->coefficients[at] : 0;
        coefficient =
            (coefficient + factor * more.coefficients[n]) & (uint64_t)low_bits(sum->width);
        if (coefficient && at == MAX_SYMBOLS) {
            return false;
        }
        if (coefficient) {
            sum->count += at == sum->count;
            sum->symbols[at] = more.symbols[n];
            sum->coefficients[at] = coefficient;
        } else if (at < sum->count) {
            sum->symbols[at] = sum->symbols[--sum->count];
            sum->coefficients[at] = sum->coefficients[sum->count];
        }
    }
    return true;
}

/* Whether the operation leaves every varying bit of `a` where it is, and adds none. */
static bool only_adds_constant(const term *made, const term *a, const term *b, bits varies) {
    const bool by_constant = b && b->op == OP_CONST;
    const bool keeps_places = (made->op == OP_EXTRACT && !made->imm) || made->op == OP_ZEXT ||
                              made->op == OP_SEXT ||
                              (by_constant && (made->op == OP_AND || made->op == OP_OR));
    return keeps_places && varies == a->varies &&
           (made->op != OP_SEXT || !(a->varies >> (8 * a->size - 1)));
}

/* Returns false unless the operation is linear in its operands, with these factors. */
static bool find_factors(const term *made, const term *a, const term *b, uint64_t factors[2]) {
    const bool by_constant = b && b->op == OP_CONST;
    factors[0] = 1;
    factors[1] = 0;
    switch ((operation)made->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_EQUAL:
        factors[1] = made->op == OP_ADD ? 1 : UINT64_MAX;
        return true;
    case OP_MULT:
        factors[0] = by_constant ? (uint64_t)b->value : 0;
        factors[1] = by_constant ? 0 : (uint64_t)a->value;
        return by_constant || a->op == OP_CONST;
    case OP_LEFT:
        factors[0] = by_constant && b->value < 64 ? (uint64_t)1 << (unsigned)b->value : 0;
        return by_constant;
    case OP_XOR:
        factors[0] = UINT64_MAX;
        return by_constant && b->value == low_bits(8U * b->size);
    case OP_EXTRACT:
        return !made->imm;
    default:
        return made->op == OP_ZEXT || made->op == OP_SEXT;
    }
}

static bool combine(proof *p, const term *made, const uint64_t factors[2], linear_form *sum) {
    return accumulate(sum, form_of(p, made->operands[0], sum->width), factors[0]) &&
           (!factors[1] || accumulate(sum, form_of(p, made->operands[1], sum->width), factors[1]));
}

/* How many low bits of the form no symbol reaches, or no secret one. */
static unsigned settled_bits(proof *p, const linear_form *form, bool of_secrets) {
    uint64_t coefficients = 0;
    for (unsigned n = 0; n < form->count; n++) {
        const term *symbol = term_at(p, form->symbols[n]);
        coefficients |= !of_secrets || !symbol || symbol->is_secret ? form->coefficients[n] : 0;
    }
    return coefficients ? trailing_zeros(coefficients) : form->width;
}

void cancel_linear(proof *p, term *made, uint64_t number, slot *out) {
    const term *a = term_at(p, made->operands[0]), *b = term_at(p, made->operands[1]);
    uint64_t factors[2];
    made->form = made->op == OP_CONST ? (linear_form){.width = 64} : itself(number);
    if (a && only_adds_constant(made, a, b, out->varies)) {
        made->form = a->form;
        return;
    }
    if (!a || !find_factors(made, a, b, factors)) {
        return;
    }
    const unsigned size = made->op == OP_EQUAL || a->size < made->size ? a->size : made->size;
    const unsigned width = size < 8 ? 8 * size : 64;
    const unsigned of_b = b && factors[1] ? b->form.width : width;
    const unsigned shared = a->form.width < of_b ? a->form.width : of_b;
    linear_form sum = {.width = width}, narrow = {.width = shared};
    const bool is_linear = combine(p, made, factors, &sum);
    /* As on RV64, which sums 32-bit values in 64 bits: their low halves may still cancel. */
    if (shared < width && combine(p, made, factors, &narrow) &&
        (!is_linear || narrow.count < sum.count)) {
        sum = narrow;
    } else if (!is_linear) {
        return;
    }
    const unsigned fixed = settled_bits(p, &sum, false), public = settled_bits(p, &sum, true);
    if (made->op == OP_EQUAL) {
        out->varies &= fixed < 8 * size;
        out->secret &= public < 8 * size;
    } else {
        made->form = sum;
        out->varies &= ~low_bits(fixed);
        out->secret &= ~low_bits(public);
    }
    made->is_secret = out->secret != 0;
}

void bound_address(proof *p, const slot *address, uint64_t *low, uint64_t *high) {
    const linear_form form = form_of(p, address->term, 8 * address->size);
    const uint64_t value = (uint64_t)address->value, most_span = (uint64_t)1 << 31;
    uint64_t reach[2] = {0, 0}; /* below and above */
    *low = (uint64_t)least(address);
    *high = (uint64_t)most(address);
    for (unsigned n = 0; n < form.count; n++) {
        const term *symbol = term_at(p, form.symbols[n]);
        const uint64_t coefficient =
            (uint64_t)extended(form.coefficients[n] & low_bits(8 * address->size), address);
        const bool is_negative = coefficient >> 63;
        const uint64_t step = is_negative ? -coefficient : coefficient;
        if (!symbol || symbol->varies >= most_span || step >= most_span) {
            return;
        }
        reach[is_negative] += step * (uint64_t)(symbol->value & symbol->varies);
        reach[!is_negative] += step * (uint64_t)(~symbol->value & symbol->varies);
    }
    if (reach[0] <= value && reach[1] <= low_bits(8 * address->size) - value) {
        *low = value - reach[0] > *low ? value - reach[0] : *low;
        *high = value + reach[1] < *high ? value + reach[1] : *high;
    }
}

/* Terms that compute one root, each after its operands. Place 0 stands for no operand. */
typedef struct {
    unsigned count, free_bits;
    unsigned cut; /* a term with no more varying bits than this is taken as free */
    uint64_t root, numbers[MAX_CONE];
    uint8_t operands[MAX_CONE][3];
    bool is_leaf[MAX_CONE];
} cone;

/* Returns the term's place, or MAX_CONE if the cone is too large. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_CONE
static unsigned gather(proof *p, cone *c, uint64_t number, unsigned depth) {
    const term *t = term_at(p, number);
    uint8_t operands[3] = {0};
    for (unsigned at = 0; at < c->count; at++) {
        if (c->numbers[at] == number) {
            return at;
        }
    }
    if (!t || depth == MAX_CONE) {
        return MAX_CONE;
    }
    const unsigned width = population(t->varies);
    const bool is_leaf = t->op <= OP_UNKNOWN || (number != c->root && width > 1 && width <= c->cut);
    for (unsigned n = 0; n < 3 && !is_leaf; n++) {
        operands[n] = (uint8_t)gather(p, c, t->operands[n], depth + 1);
        if (operands[n] == MAX_CONE) {
            return MAX_CONE;
        }
    }
    c->free_bits += is_leaf ? width : 0;
    if (c->count == MAX_CONE || c->free_bits > MAX_FREE_BITS) {
        return MAX_CONE;
    }
    c->numbers[c->count] = number;
    c->is_leaf[c->count] = is_leaf;
    for (unsigned n = 0; n < 3; n++) {
        c->operands[c->count][n] = operands[n];
    }
    return c->count++;
}

/* The root's value once the free bits that `flips` names are flipped. */
static bits evaluate(proof *p, const cone *c, uint32_t flips, slot *values) {
    for (unsigned at = 1; at < c->count; at++) {
        const term *t = &p->terms[c->numbers[at] % MAX_TERMS];
        const uint8_t *of = c->operands[at];
        values[at].size = t->size;
        values[at].value = t->value;
        if (!c->is_leaf[at]) {
            const bits value =
                value_of(t->op, t->imm, &values[of[0]], &values[of[1]], &values[of[2]]);
            values[at].value = value & low_bits(8U * t->size);
        }
        for (bits rest = c->is_leaf[at] ? t->varies : 0; rest; rest &= rest - 1, flips >>= 1) {
            values[at].value ^= flips & 1 ? rest & -rest : 0;
        }
    }
    return values[c->count - 1].value;
}

bool cancel_by_enumeration(proof *p, uint64_t number) {
    static const unsigned cuts[] = {4, 8, 16, 0};
    slot values[MAX_CONE];
    values[0] = (slot){0};
    for (unsigned n = 0; n < sizeof cuts / sizeof *cuts && p->now.enumerated < most_enumerated;
         n++) {
        cone c = {.count = 1, .cut = cuts[n], .root = number};
        if (!number || gather(p, &c, number, 0) == MAX_CONE) {
            continue;
        }
        const bits first = evaluate(p, &c, 0, values);
        uint32_t flips = 1;
        while (!(flips >> c.free_bits) && evaluate(p, &c, flips, values) == first) {
            flips++;
        }
        p->now.enumerated += (uint64_t)flips * c.count;
        if (flips >> c.free_bits) {
            return true;
        }
    }
    return false;
}
