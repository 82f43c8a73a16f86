// gnark-crypto behind the catalogue's entries. The layouts are those of csrc/python/catalogue/.
package main

import "C"

import (
	_ "github.com/consensys/gnark-crypto/ecc/bls12-377"
	_ "github.com/consensys/gnark-crypto/ecc/bls12-381"
	_ "github.com/consensys/gnark-crypto/ecc/bls12-381/bandersnatch"
	_ "github.com/consensys/gnark-crypto/ecc/bls12-381/twistededwards"
	_ "github.com/consensys/gnark-crypto/ecc/bn254"
	_ "github.com/consensys/gnark-crypto/ecc/bw6-761"
)

func main() {}
