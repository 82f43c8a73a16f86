/* Noting each place at which timing may reveal a varying value. */
#include "index.h"
#include "parts.h"

#include <string.h>

static bool stores(const proof *p, const site *s) {
    for (uint32_t n = 0; n < s->node_count; n++) {
        if (p->nodes[s->first_node + n].op == OP_STORE) {
            return true;
        }
    }
    return false;
}

void reveal(proof *p, slot *value, check_kind kind) {
    proof_header *now = &p->now;
    const bool is_secret = value->secret != 0;
    if (!(now->checks >> kind & 1)) {
        return;
    }
    const uint64_t place = now->site << 32 | now->context;
    const uint64_t sort = (uint64_t)kind << 2 | (uint64_t)is_secret << 1 | now->is_judged;
    uint32_t number = LOOK_UP(p, alarm, place, sort, false);
    if (!number) {
        if (now->explains && cancel_by_enumeration(p, value->term)) {
            value->varies = value->secret = 0;
            return;
        }
        number = LOOK_UP(p, alarm, place, sort, true);
        if (!number) {
            now->status = OUT_OF_ROOM;
            return;
        }
        p->alarms[number] = (alarm_record){
            .site = (uint32_t)now->site,
            .context = (uint32_t)now->context,
            .origin = now->explains && is_secret ? value->origin : 0,
            .kind = (uint8_t)kind,
            .is_secret = is_secret,
            .is_judged = (uint8_t)now->is_judged,
            .instruction = now->instructions,
            .term = value->term,
            .value = (uint64_t)value->value ^ scramble((uint64_t)(value->value >> 64)),
            .is_store = kind <= CHECK_ADDRESS && stores(p, &p->sites[now->site]),
        };
    }
    p->alarms[number].count++;
    p->alarms[number].sides |= value->value ? 2 : 1;
    if (now->explains && now->decision_count < MAX_DECISIONS) {
        p->decisions[now->decision_count++] = (decision){number, value->term};
    }
}

void proof_check_bytes(proof *p, uint64_t address, const uint8_t *values, uint64_t length,
                       check_kind kind) {
    for (uint64_t done = 0; done < length; done += 8) {
        slot word = {.size = length - done < 8 ? (uint32_t)(length - done) : 8};
        memcpy(&word.value, values + done, word.size);
        shadow_load(p, address + done, &word);
        if (word.varies) {
            reveal(p, &word, kind);
        }
    }
}
