/* The methods of a group; map and hash may be NULL. The includer defines PROCEDURE and FUNCTION. */
/* clang-format off */
PROCEDURE(NO_WIPE, identity, (uint8_t *out), (out))
PROCEDURE(NO_WIPE, generator, (uint8_t *out), (out))
FUNCTION(WIPE, ctp_point_status, from_xy, (uint8_t *out, const uint8_t *xy), (out, xy))
FUNCTION(NO_WIPE, ctp_point_status, decode_vartime,
         (uint8_t *out, const uint8_t *encoding, size_t length), (out, encoding, length))
FUNCTION(WIPE, int, to_xy, (uint8_t *xy, const uint8_t *a), (xy, a))
FUNCTION(WIPE, size_t, encode, (uint8_t *encoding, const uint8_t *a, int compressed),
         (encoding, a, compressed))
FUNCTION(WIPE, int, in_subgroup, (const uint8_t *a), (a))
FUNCTION(WIPE, int, equal, (const uint8_t *a, const uint8_t *b), (a, b))
PROCEDURE(WIPE, add, (uint8_t *out, const uint8_t *a, const uint8_t *b), (out, a, b))
PROCEDURE(WIPE, neg, (uint8_t *out, const uint8_t *a), (out, a))
PROCEDURE(WIPE, clear_cofactor, (uint8_t *out, const uint8_t *a), (out, a))
PROCEDURE(WIPE, mul_integer,
          (uint8_t *out, const uint8_t *a, const uint8_t *integer, size_t length),
          (out, a, integer, length))
PROCEDURE(WIPE, mul, (uint8_t *out, const uint8_t *a, const uint8_t *scalar), (out, a, scalar))
PROCEDURE(NO_WIPE, mul_vartime, (uint8_t *out, const uint8_t *a, const uint8_t *scalar),
          (out, a, scalar))
PROCEDURE(WIPE, mul_generator, (uint8_t *out, const uint8_t *scalar), (out, scalar))
FUNCTION(NO_WIPE, size_t, msm_scratch_bytes, (size_t count, size_t parts), (count, parts))
PROCEDURE(NO_WIPE, msm_vartime,
          (uint8_t *out, const uint8_t *points, const uint8_t *scalars, size_t count, size_t part,
           size_t parts, void *scratch),
          (out, points, scalars, count, part, parts, scratch))
PROCEDURE(WIPE, map, (uint8_t *out, const uint8_t *u), (out, u))
PROCEDURE(WIPE, hash,
          (uint8_t *out, const uint8_t *message, size_t length, const uint8_t *tag,
           size_t tag_length, int uniform),
          (out, message, length, tag, tag_length, uniform))
/* clang-format on */
