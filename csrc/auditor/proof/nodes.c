/* Carrying out the nodes of one instruction on values and their marks. */
#include "../tracer/requests.h"
#include "index.h"
#include "parts.h"
#include "rules.h"

enum { WIDEST_STORE = 1 << 20 };

static inline void note_revealed(proof *p, slot *value, check_kind kind) {
    if (value->varies) {
        reveal(p, value, kind);
    }
}

static uint32_t origin_among(const proof *p, const slot *const operands[3]) {
    uint32_t nearest = 0;
    for (unsigned n = 0, seen = 0; n < 3; n++) {
        if (operands[n]->secret) {
            nearest = seen++ ? nearer_origin(p, nearest, operands[n]->origin) : operands[n]->origin;
        }
    }
    return nearest;
}

static void explain(proof *p, const node *n, const slot *a, const slot *b, const slot *c,
                    slot *out) {
    if (n->op == OP_SELECT && !a->varies) {
        *out = *(a->value ? b : c);
        return;
    }
    out->origin = origin_among(p, (const slot *const[]){a, b, c});
    if (n->is_exact) {
        term_apply(p, n->op, n->imm, term_of(p, a), term_of(p, b), term_of(p, c), out);
    } else {
        term_invent(p, OP_UNKNOWN, 0, out);
    }
}

/* Most nodes are these two, so they go straight to the marks unless there are histories to keep. */
static inline void get(proof *p, machine *m, const node *n, slot *out) {
    const shadow_page *page = &p->register_pages[n->imm / PAGE_BYTES];
    const machine_register *which = &p->registers[n->imm / REGISTER_BYTES];
    out->value = n->is_exact ? read_register(m, which, n->imm % REGISTER_BYTES, n->size) : 0;
    out->varies = read_marks(page->varies + n->imm % PAGE_BYTES, n->size);
    out->secret = read_marks(page->secret + n->imm % PAGE_BYTES, n->size);
    if (p->now.explains) {
        shadow_load(p, REGISTER_PLACE(0) + n->imm, out);
    }
}

static inline void put(proof *p, const node *n, const slot *value) {
    shadow_page *page = &p->register_pages[n->imm / PAGE_BYTES];
    if (p->now.explains) {
        shadow_store(p, REGISTER_PLACE(0) + n->imm, value);
    } else {
        write_marks(page->varies + n->imm % PAGE_BYTES, value->varies, n->size);
        write_marks(page->secret + n->imm % PAGE_BYTES, value->secret, n->size);
    }
}

/* Every bit of `out` now depends on the two causes as well, in a way that has no term. */
static void obscure(proof *p, slot *out, const slot *first, const slot *second) {
    out->origin = origin_among(p, (const slot *const[]){first, second, out});
    out->varies = low_bits(8 * out->size);
    out->secret = first->secret | second->secret | out->secret ? out->varies : 0;
    if (p->now.explains) {
        term_invent(p, OP_UNKNOWN, 0, out);
    }
}

/* Returns whether the access is made on this run. */
static inline bool check_access(proof *p, const node *n, slot *address, slot *guard) {
    note_revealed(p, guard, (check_kind)n->imm);
    if (guard->value) {
        note_revealed(p, address, CHECK_ADDRESS);
    }
    return guard->value != 0;
}

static void load(proof *p, machine *m, const node *n, slot *address, slot *guard, slot *out) {
    out->value = out->varies = out->secret = 0;
    if (check_access(p, n, address, guard)) {
        if (n->is_exact) {
            m->read_memory(m, (uint64_t)address->value, &out->value, n->size);
        }
        shadow_load(p, (uint64_t)address->value, out);
        p->now.has_read_secret |= out->secret != 0;
    }
    if (guard->varies || (guard->value && address->varies)) {
        obscure(p, out, address, guard);
    }
}

/* Another secret would have stored elsewhere, so all of those places now tell which one it was. */
static void spread_store(proof *p, const slot *address, const slot *guard, unsigned size) {
    uint64_t low = (uint64_t)address->value, high = low;
    if (address->varies) {
        bound_address(p, address, &low, &high);
    }
    if (high - low < WIDEST_STORE) {
        shadow_spread(p, low, high - low + size, (address->secret ? address : guard)->origin);
    } else {
        p->now.unbounded_store = p->now.site;
    }
}

static void store(proof *p, const node *n, slot *address, slot *guard, const slot *value) {
    if (check_access(p, n, address, guard)) {
        shadow_store(p, (uint64_t)address->value, value);
    }
    if (p->now.spreads_stores && (guard->secret || (guard->value && address->secret))) {
        spread_store(p, address, guard, value->size);
    }
}

static void jump(proof *p, const node *n, slot *target, slot *guard) {
    proof_header *now = &p->now;
    note_revealed(p, guard, CHECK_BRANCH);
    if (!guard->value || now->has_jumped) {
        return;
    }
    note_revealed(p, target, CHECK_BRANCH);
    if (n->imm && target->value != now->next_address && now->depth < MAX_DEPTH) {
        const uint32_t inner = LOOK_UP(p, context, now->context, now->site, true);
        p->returns[now->depth].address = now->next_address;
        p->returns[now->depth++].context = now->context;
        if (inner) {
            p->contexts[inner] = (context){(uint32_t)now->context, (uint32_t)now->site};
            now->context = inner;
        }
    }
    now->next_address = (uint64_t)target->value;
    now->is_next_known = n->is_exact;
    const node *source = &p->nodes[p->sites[now->site].first_node + n->a - 1];
    const bool is_fixed = source->op == OP_CONST || source->op == OP_PLACED;
    now->has_jumped = is_fixed || n->imm ? JUMPED_DIRECTLY : JUMPED_INDIRECTLY;
}

static void serve_request(proof *p, machine *m, uint64_t address) {
    uint64_t words[3] = {0};
    for (unsigned n = 0; n < 3; n++) {
        m->read_memory(m, address + n * p->now.word_bytes, &words[n], p->now.word_bytes);
    }
    if (declassifies(words[0]) || words[0] == MAKE_UNDEFINED) {
        for (unsigned n = 1; n < 3; n++) { /* Other inputs would have other bytes marked. */
            const uint64_t size = p->now.word_bytes;
            proof_check_bytes(p, address + n * size, (const uint8_t *)&words[n], size,
                              CHECK_ADDRESS);
        }
    }
    if (declassifies(words[0])) {
        shadow_declassify(p, words[1], words[2]);
    } else if (words[0] == MAKE_UNDEFINED) {
        proof_mark(p, words[1], words[2], MARK_DRAWN);
        p->now.requested_bytes += words[2];
    }
}

static void draw(proof *p, const node *n, slot *out) {
    *out = (slot){.varies = low_bits(8U * n->size), .size = n->size};
    out->secret = n->imm && p->now.draws_secrets ? out->varies : 0;
    if (p->now.explains) {
        term_invent(p, OP_UNKNOWN, 0, out);
    }
}

RULE void compute(proof *p, operation op, const node *n, const slot *a, const slot *b,
                  const slot *c, slot *out) {
    apply_rule(op, n, a, b, c, out);
    if (p->now.explains && out->varies) {
        explain(p, n, a, b, c, out);
    }
}

/* A case of its own saves the choice of a rule for the value, and then for each kind of mark. */
#define COMMON_RULE(op)                                                                            \
    case op:                                                                                       \
        compute(p, op, n, a, b, c, out);                                                           \
        break

static inline void set_known(slot *out, bits value) {
    out->value = value;
    out->varies = out->secret = 0;
}

static void run_node(proof *p, machine *m, const node *n, slot *out) {
    slot *a = &p->slots[n->a], *b = &p->slots[n->b], *c = &p->slots[n->c];
    switch ((operation)n->op) {
    case OP_LOAD:
        load(p, m, n, a, b, out);
        break;
    case OP_CHANCE:
        draw(p, n, out);
        break;
    case OP_STORE:
        store(p, n, a, b, c);
        break;
    case OP_CHECK:
        if (b->value || b->varies) {
            note_revealed(p, a, (check_kind)n->imm);
        }
        if (b->value && n->imm == CHECK_BRANCH) { /* On this path it has this value. */
            a->varies = a->secret = 0;
        }
        break;
    case OP_JUMP:
        jump(p, n, a, b);
        break;
    case OP_REQUEST:
        serve_request(p, m, (uint64_t)a->value);
        break;
        COMMON_RULE(OP_UNKNOWN);
        COMMON_RULE(OP_EXTRACT);
        COMMON_RULE(OP_ZEXT);
        COMMON_RULE(OP_LEFT);
        COMMON_RULE(OP_RIGHT);
        COMMON_RULE(OP_XOR);
        COMMON_RULE(OP_AND);
        COMMON_RULE(OP_OR);
        COMMON_RULE(OP_ADD);
        COMMON_RULE(OP_SUB);
        COMMON_RULE(OP_MULT);
        COMMON_RULE(OP_EQUAL);
        COMMON_RULE(OP_LESS);
        COMMON_RULE(OP_CARRY);
    default:
        compute(p, n->op, n, a, b, c, out);
    }
}

/* Most nodes only move a value. They stay clear of the switch, whose jump is hard to predict. */
void run_nodes(proof *p, machine *m, const site *s) {
    const node *n = &p->nodes[s->first_node];
    for (slot *out = p->slots + 1, *end = out + s->node_count; out < end; out++, n++) {
        out->size = n->size;
        if (n->op == OP_GET) {
            get(p, m, n, out);
        } else if (n->op == OP_PUT) {
            put(p, n, &p->slots[n->a]);
        } else if (n->op == OP_CONST) {
            set_known(out, n->imm | (bits)n->imm_high << 64);
        } else if (n->op == OP_PLACED) {
            set_known(out, n->imm ? s->target : s->address + s->length);
        } else {
            run_node(p, m, n, out);
        }
    }
}
