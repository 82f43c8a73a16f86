// Fp and the pairings. The layouts are those of csrc/python/catalogue/pairings.c.
package main

import "C"

import (
	"encoding/binary"
	"unsafe"

	bls377 "github.com/consensys/gnark-crypto/ecc/bls12-377"
	fp377 "github.com/consensys/gnark-crypto/ecc/bls12-377/fp"
	bls381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	fp381 "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	fp254 "github.com/consensys/gnark-crypto/ecc/bn254/fp"
	bw761 "github.com/consensys/gnark-crypto/ecc/bw6-761"
	fp761 "github.com/consensys/gnark-crypto/ecc/bw6-761/fp"
)

type primeElement[E any] interface {
	*E
	SetBytes([]byte) *E
	Marshal() []byte
}

// flattened views a point or an element of GT as its coefficients in Fp, the lowest first.
func flattened[E, T any](value *T) []E {
	var one E
	return unsafe.Slice((*E)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/unsafe.Sizeof(one))
}

func runPairing[E any, P primeElement[E], G1, G2, GT any](
	out, in *byte, size int, pair func([]G1, []G2) (GT, error),
) {
	p, q := make([]G1, 1), make([]G2, 1)
	for _, point := range [][]E{flattened[E](&p[0]), flattened[E](&q[0])} {
		for i := range point {
			P(&point[i]).SetBytes(unsafe.Slice(in, size))
			in = (*byte)(unsafe.Add(unsafe.Pointer(in), size))
		}
	}
	e, err := pair(p, q)
	if err != nil {
		panic(err)
	}
	result := flattened[E](&e)
	for i := range result {
		copy(unsafe.Slice(out, size*len(result))[size*i:], P(&result[i]).Marshal())
	}
}

//export entry_bls381_fp_mul
func entry_bls381_fp_mul(out, secret, in *byte, backend int32) {
	chain := unsafe.Slice(in, 2+2*fp381.Bytes)
	var a, b fp381.Element
	a.SetBytes(chain[2 : 2+fp381.Bytes])
	b.SetBytes(chain[2+fp381.Bytes:])
	for left := binary.BigEndian.Uint16(chain); left > 0; left-- {
		a.Mul(&a, &b)
	}
	*(*[fp381.Bytes]byte)(unsafe.Pointer(out)) = a.Bytes()
}

//export entry_bls381_pairing
func entry_bls381_pairing(out, secret, in *byte, backend int32) {
	runPairing[fp381.Element](out, in, fp381.Bytes, bls381.Pair)
}

//export entry_bls377_pairing
func entry_bls377_pairing(out, secret, in *byte, backend int32) {
	runPairing[fp377.Element](out, in, fp377.Bytes, bls377.Pair)
}

//export entry_bn254_pairing
func entry_bn254_pairing(out, secret, in *byte, backend int32) {
	runPairing[fp254.Element](out, in, fp254.Bytes, bn254.Pair)
}

//export entry_bw6_761_pairing
func entry_bw6_761_pairing(out, secret, in *byte, backend int32) {
	runPairing[fp761.Element](out, in, fp761.Bytes, bw761.Pair)
}
