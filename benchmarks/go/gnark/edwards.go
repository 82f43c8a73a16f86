// Jubjub and Bandersnatch, with the layouts of csrc/python/catalogue/edwards.c. All is variable time.
package main

import "C"

import (
	"math/big"
	"unsafe"

	"github.com/consensys/gnark-crypto/ecc/bls12-381/bandersnatch"
	jubjub "github.com/consensys/gnark-crypto/ecc/bls12-381/twistededwards"
)

type edwardsPoint struct{ x, y [32]byte }

type edwardsMultiple struct {
	edwardsPoint
	scalar [32]byte
}

func multiplyOnJubjub(out *edwardsPoint, in *edwardsMultiple) {
	var affine jubjub.PointAffine
	var extended jubjub.PointExtended
	affine.X.SetBytes(in.x[:])
	affine.Y.SetBytes(in.y[:])
	extended.FromAffine(&affine)
	affine.FromExtended(extended.ScalarMultiplication(&extended, new(big.Int).SetBytes(in.scalar[:])))
	*out = edwardsPoint{affine.X.Bytes(), affine.Y.Bytes()}
}

// Its affine points would multiply without the endomorphism.
func multiplyOnBandersnatch(out *edwardsPoint, in *edwardsMultiple) {
	var affine bandersnatch.PointAffine
	var extended bandersnatch.PointExtended
	affine.X.SetBytes(in.x[:])
	affine.Y.SetBytes(in.y[:])
	extended.FromAffine(&affine)
	affine.FromExtended(extended.ScalarMultiplication(&extended, new(big.Int).SetBytes(in.scalar[:])))
	*out = edwardsPoint{affine.X.Bytes(), affine.Y.Bytes()}
}

//export entry_jubjub_mul
func entry_jubjub_mul(out, _, public unsafe.Pointer, backend int32) {
	multiplyOnJubjub((*edwardsPoint)(out), (*edwardsMultiple)(public))
}

//export entry_jubjub_mul_vartime
func entry_jubjub_mul_vartime(out, _, public unsafe.Pointer, backend int32) {
	multiplyOnJubjub((*edwardsPoint)(out), (*edwardsMultiple)(public))
}

//export entry_bandersnatch_mul
func entry_bandersnatch_mul(out, _, public unsafe.Pointer, backend int32) {
	multiplyOnBandersnatch((*edwardsPoint)(out), (*edwardsMultiple)(public))
}

//export entry_bandersnatch_mul_vartime
func entry_bandersnatch_mul_vartime(out, _, public unsafe.Pointer, backend int32) {
	multiplyOnBandersnatch((*edwardsPoint)(out), (*edwardsMultiple)(public))
}
