/* AES on a CPU's own instructions, eight vectors at a time so that their latency is hidden.
 *
 * After vector.h, the includer names the implementation AES_IMPL and defines these on a state x:
 *   first_round(x, key, decrypting)           middle_round(x, key, round, decrypting)
 *   last_round(x, key, decrypting)            substitute_repeated(x), for four equal columns
 *   swap_bytes(x), within each word
 * A implementation of two blocks to a vector names the one that takes an odd block NARROWER.
 */
enum { GROUP = 8 };

#define QUAD_IN_LAST_WORD(lane) ((lane) % 4 == 3 ? (lane) / 4 : 0)
#define QUADS_IN_LAST_WORD(lane) ((lane) % 4 == 3 ? QUADS : 0)

CTP_INLINE TARGET void middle_rounds(vector x[GROUP], size_t count, const ctp_aes_key *key,
                                     int round, int decrypting) {
    CTP_UNROLL(8)
    for (size_t i = 0; i < count; i++) {
        x[i] = middle_round(x[i], key, round, decrypting);
    }
}

CTP_INLINE TARGET void run_vectors(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                                   const ctp_aes_key *key, vector *counters) {
    const int decrypting = mode == AES_DECRYPT, rounds = key->rounds;
    vector x[GROUP];
    CTP_UNROLL(8)
    for (size_t i = 0; i < count; i++) {
        x[i] = mode == AES_COUNT ? swap_bytes(*counters) : load(in + VECTOR_BYTES * i);
        x[i] = first_round(x[i], key, decrypting);
        *counters += (vector){EACH_LANE(QUADS_IN_LAST_WORD)};
    }
    CTP_UNROLL(9)
    for (int round = 1; round < 10; round++) {
        middle_rounds(x, count, key, round, decrypting);
    }
    for (int round = 10; round < rounds; round++) {
        middle_rounds(x, count, key, round, decrypting);
    }
    CTP_UNROLL(8)
    for (size_t i = 0; i < count; i++) {
        x[i] = last_round(x[i], key, decrypting);
    }
    CTP_UNROLL(8)
    for (size_t i = 0; i < count; i++) {
        store(out + VECTOR_BYTES * i,
              mode == AES_COUNT ? x[i] ^ load(in + VECTOR_BYTES * i) : x[i]);
    }
}

CTP_INLINE TARGET void run_in_mode(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                                   const ctp_aes_key *key, const uint8_t *counter) {
    const size_t group_blocks = (size_t)GROUP * QUADS;
    vector counters = {EACH_LANE(QUAD_IN_LAST_WORD)};
    if (mode == AES_COUNT) {
        counters += swap_bytes(load_repeated(counter));
    }
    size_t done = 0;
    for (; count - done >= group_blocks; done += group_blocks) {
        run_vectors(mode, out + 16 * done, in + 16 * done, GROUP, key, &counters);
    }
    for (; count - done >= QUADS; done += QUADS) {
        run_vectors(mode, out + 16 * done, in + 16 * done, 1, key, &counters);
    }
#ifdef NARROWER
    if (done < count) {
        uint8_t next[VECTOR_BYTES];
        store(next, swap_bytes(counters));
        NARROWER.run(mode, out + 16 * done, in + 16 * done, count - done, key, next);
    }
#endif
}

static TARGET void run(aes_mode mode, uint8_t *out, const uint8_t *in, size_t count,
                       const ctp_aes_key *key, const uint8_t *counter) {
    if (mode == AES_COUNT) {
        run_in_mode(AES_COUNT, out, in, count, key, counter);
    } else if (mode == AES_ENCRYPT) {
        run_in_mode(AES_ENCRYPT, out, in, count, key, NULL);
    } else {
        run_in_mode(AES_DECRYPT, out, in, count, key, NULL);
    }
}

static TARGET uint32_t substitute(uint32_t bytes) {
    return substitute_repeated((vector){0} + bytes)[0];
}

const aes_impl AES_IMPL = {substitute, run};
