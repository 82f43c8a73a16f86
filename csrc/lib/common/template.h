/* Naming macros for templates. A template is a header that is included once for each field or
 * group, and defines functions under its prefix.
 *
 * The includer defines the prefixes that a template asks for. A field's prefix is also the type of
 * its elements. So with FIELD as fp, F(mul) is fp_mul.
 */
#ifndef CTPERF_TEMPLATE_H
#define CTPERF_TEMPLATE_H

#define NAMED_EXPANDED(prefix, name) prefix##_##name
#define NAMED(prefix, name) NAMED_EXPANDED(prefix, name)

#define F(name) NAMED(FIELD, name)  /* of coordinates */
#define S(name) NAMED(SCALAR, name) /* of scalars */
#define P(name) NAMED(GROUP, name)  /* of points */

#define P_METHOD(name) P(method_##name)

#define AFFINE P(affine)
#define JACOBIAN P(jacobian)
#define PROJECTIVE P(projective)

#endif
