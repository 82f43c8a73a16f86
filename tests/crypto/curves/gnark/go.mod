// The benchmarks use a later gnark-crypto, which Debian 12's Go cannot build.
module ctperf/tests/gnark

go 1.19

require github.com/consensys/gnark-crypto v0.12.1

require (
	github.com/bits-and-blooms/bitset v1.7.0 // indirect
	github.com/consensys/bavard v0.1.13 // indirect
	github.com/mmcloughlin/addchain v0.4.0 // indirect
	golang.org/x/sys v0.9.0 // indirect
	rsc.io/tmplfunc v0.0.3 // indirect
)
