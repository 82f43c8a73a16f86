// For each line "CURVE K ENCODING", print gnark-crypto's encoding of K times the generator, and
// the coordinates that it reads from ENCODING.
package main

import (
	"fmt"
	"io"
	"log"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc/bls12-381/bandersnatch"
	jubjub "github.com/consensys/gnark-crypto/ecc/bls12-381/twistededwards"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func onJubjub(k *big.Int, encoding []byte) {
	var multiple, read jubjub.PointAffine
	curve := jubjub.GetEdwardsCurve()
	multiple.ScalarMultiplication(&curve.Base, k)
	check(read.Unmarshal(encoding))
	fmt.Printf("%x %x %x\n", multiple.Bytes(), read.X.Bytes(), read.Y.Bytes())
}

func onBandersnatch(k *big.Int, encoding []byte) {
	var multiple, read bandersnatch.PointAffine
	curve := bandersnatch.GetEdwardsCurve()
	multiple.ScalarMultiplication(&curve.Base, k)
	check(read.Unmarshal(encoding))
	fmt.Printf("%x %x %x\n", multiple.Bytes(), read.X.Bytes(), read.Y.Bytes())
}

func main() {
	curves := map[string]func(*big.Int, []byte){"Jubjub": onJubjub, "Bandersnatch": onBandersnatch}
	for {
		var name string
		var k big.Int
		var encoding []byte
		count, err := fmt.Scanf("%s %d %x\n", &name, &k, &encoding)
		if count == 0 && err == io.EOF {
			return
		}
		check(err)
		curves[name](&k, encoding)
	}
}
