/* Going from one instruction to the next: finding its nodes, and keeping the call stack. */
#include "index.h"
#include "parts.h"

/* The size of the state, and then where each array starts and the size of its elements. */
#define ARRAY(name) offsetof(proof, name), sizeof(((proof *)0)->name[0])
const uint64_t proof_layout[] = {
    sizeof(proof),   sizeof(proof_header), ARRAY(registers), ARRAY(code),
    ARRAY(answers),  ARRAY(decisions),     ARRAY(nodes),     ARRAY(sites),
    ARRAY(contexts), ARRAY(alarms),        ARRAY(origins),   ARRAY(terms),
};

void proof_enter(proof *p, bool is_judged) {
    proof_header *now = &p->now;
    proof_mark(p, REGISTER_PLACE(0), (uint64_t)MAX_REGISTERS * REGISTER_BYTES, MARK_KNOWN);
    now->is_judged = is_judged;
    now->calls += is_judged;
    now->site = now->context = now->depth = 0;
    now->has_jumped = now->is_next_known = now->awaits_validation = 0;
}

static uint32_t find_site(proof *p, machine *m, uint64_t address) {
    const uint32_t known = LOOK_UP(p, site, address, 0, false);
    if (known) {
        return known;
    }
    p->now.wanted = address;
    p->now.answer_count = 0;
    m->lift(m, p);
    for (uint64_t n = 0; n < p->now.answer_count; n++) {
        const uint64_t count = p->now.site_count;
        const uint32_t number = LOOK_UP(p, site, p->answers[n].address, 0, true);
        if (number > count) {
            p->sites[number] = p->answers[n];
        }
    }
    const uint32_t found = LOOK_UP(p, site, address, 0, false);
    p->now.status = found ? p->now.status : p->now.answer_count ? OUT_OF_ROOM : NOT_LIFTED;
    return found;
}

/* Whether control went where the latest site's nodes sent it. ARM keeps its mode in bit 0, and an
 * emulator may leave a repeated string instruction without coming back to see a count of 0. */
static bool is_expected(const proof *p, uint64_t address) {
    const site *last = &p->sites[p->now.site];
    const uint64_t next = p->now.next_address;
    return !p->now.is_next_known || address == next || address == (next & ~(uint64_t)1) ||
           (next == last->address && address == next + last->length);
}

/* Thumb also uses its call as a long jump, so one return may close several calls. */
static void note_return(proof *p, uint64_t address) {
    for (uint64_t depth = p->now.depth; depth-- > 0;) {
        if (p->returns[depth].address == address) {
            p->now.depth = depth;
            p->now.context = p->returns[depth].context;
            return;
        }
    }
}

bool proof_step(proof *p, machine *m, uint64_t address) {
    proof_header *now = &p->now;
    site *last = &p->sites[now->site];
    if (now->status) {
        return false;
    }
    if (address > last->address && address < last->address + last->length &&
        address != now->next_address) {
        return true; /* within an IT block, which was taken as a whole */
    }
    if (!is_expected(p, address) || (now->awaits_validation && !is_confirmed_by(p, m))) {
        now->status = MISLIFTED;
        return false;
    }
    if (now->has_jumped == JUMPED_INDIRECTLY) {
        note_return(p, address);
    }
    if (++now->instructions > now->limit) {
        now->status = AT_LIMIT;
        return false;
    }
    if (last->successor > now->site_count || p->sites[last->successor].address != address) {
        last->successor = find_site(p, m, address);
    }
    if (!last->successor) {
        return false;
    }
    site *s = &p->sites[now->site = last->successor];
    s->was_judged |= (uint32_t)now->is_judged;
    now->awaits_validation = s->runs < now->validations;
    if (now->awaits_validation) {
        s->runs++;
        remember_registers(p, m);
    }
    now->next_address = address + s->length;
    now->is_next_known = true;
    now->has_jumped = 0;
    run_nodes(p, m, s);
    return !now->status;
}
