/* Comparing what the lifter says of an instruction with what the machine did.
 *
 * A wrong or missing result ends the proof, so most faults in the semantics cannot become a
 * verdict.
 */
#include "parts.h"

#include <string.h>

static void copy_register(machine *m, const machine_register *which, size_t start, uint8_t *out,
                          size_t size) {
    if (which->is_flag) {
        *out = (uint8_t)read_register(m, which, 0, 1);
    } else {
        memcpy(out, m->read_register(m, which) + start, size);
    }
}

void remember_registers(proof *p, machine *m) {
    for (uint64_t number = 0; number < p->now.register_count; number++) {
        const machine_register *which = &p->registers[number];
        if (which->source) {
            copy_register(m, which, 0, p->before[number], which->size);
        }
    }
}

static bool are_registers_confirmed(proof *p, machine *m, const site *s) {
    const node *nodes = &p->nodes[s->first_node];
    for (const node *n = nodes; n < nodes + s->node_count; n++) {
        const machine_register *which = &p->registers[n->imm / REGISTER_BYTES % MAX_REGISTERS];
        if (n->op == OP_PUT && which->source) {
            uint8_t *expected = &p->before[n->imm / REGISTER_BYTES][n->imm % REGISTER_BYTES];
            if (n->is_exact) {
                memcpy(expected, &p->slots[n->a].value, n->size);
            } else {
                copy_register(m, which, n->imm % REGISTER_BYTES, expected, n->size);
            }
        }
    }
    for (uint64_t number = 0; number < p->now.register_count; number++) {
        const machine_register *which = &p->registers[number];
        uint8_t actual[REGISTER_BYTES];
        if (which->source && !(number < 64 && s->dead >> number & 1)) {
            copy_register(m, which, 0, actual, which->size);
            if (memcmp(actual, p->before[number], which->size) != 0) {
                return false;
            }
        }
    }
    return true;
}

static bool is_made(const proof *p, const node *n) {
    return n->op == OP_STORE && p->slots[n->b].value;
}

static bool is_store_confirmed(proof *p, machine *m, const node *store, const node *end) {
    const bits address = p->slots[store->a].value;
    for (const node *later = store + 1; later < end; later++) {
        const bits other = p->slots[later->a].value;
        if (is_made(p, later) && other < address + store->size && address < other + later->size) {
            return true;
        }
    }
    bits actual = 0;
    m->read_memory(m, (uint64_t)address, &actual, store->size);
    return actual == p->slots[store->c].value;
}

bool is_confirmed_by(proof *p, machine *m) {
    const site *s = &p->sites[p->now.site];
    const node *nodes = &p->nodes[s->first_node], *end = nodes + s->node_count;
    for (const node *n = nodes; n < end; n++) {
        if (n->is_exact && is_made(p, n) && !is_store_confirmed(p, m, n, end)) {
            return false;
        }
    }
    return are_registers_confirmed(p, m, s);
}
