// G1 and G2. The layouts are those of csrc/python/catalogue/pairing_groups.c.
package main

import (
	"math/big"
	"runtime"
	"unsafe"

	"github.com/consensys/gnark-crypto/ecc"
)

const msmPoints = 4096

var hashTag = []byte("CTPERF-BENCHMARK")

// A coefficient's type in gnark is an array of words, as long as its encoding.
type coefficient[F any] interface {
	*F
	SetBytesCanonical([]byte) error
	Marshal() []byte
}

type affinePoint[A any] interface {
	*A
	ScalarMultiplication(*A, *big.Int) *A
	IsInSubGroup() bool
}

// A group has affine points A, made of coefficients F, and scalars S.
type group[A, F, S any, PA affinePoint[A], PF coefficient[F], PS coefficient[S]] struct {
	hasher func(message, tag []byte) (A, error)
}

func newGroup[F, S, A any, PA affinePoint[A], PF coefficient[F], PS coefficient[S]](
	hasher func(message, tag []byte) (A, error),
) group[A, F, S, PA, PF, PS] {
	return group[A, F, S, PA, PF, PS]{hasher}
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// advance returns the bytes of one T, and moves past them.
func advance[T any](at *unsafe.Pointer) []byte {
	bytes := unsafe.Slice((*byte)(*at), sizeOf[T]())
	*at = unsafe.Add(*at, len(bytes))
	return bytes
}

func insist(err error) {
	if err != nil {
		panic(err)
	}
}

func (group[A, F, S, PA, PF, PS]) coefficients(point *A) []F {
	return unsafe.Slice((*F)(unsafe.Pointer(point)), sizeOf[A]()/sizeOf[F]())
}

func (g group[A, F, S, PA, PF, PS]) read(point *A, in *unsafe.Pointer) {
	all := g.coefficients(point)
	for i := range all {
		insist(PF(&all[i]).SetBytesCanonical(advance[F](in)))
	}
	*in = unsafe.Add(*in, sizeOf[A]()/2) // z
}

func (g group[A, F, S, PA, PF, PS]) write(out unsafe.Pointer, point *A) {
	all := g.coefficients(point)
	for i := range all {
		copy(advance[F](&out), PF(&all[i]).Marshal())
	}
}

func (g group[A, F, S, PA, PF, PS]) mul(out, in unsafe.Pointer) {
	var point A
	g.read(&point, &in)
	g.write(out, PA(&point).ScalarMultiplication(&point, new(big.Int).SetBytes(advance[S](&in))))
}

func (g group[A, F, S, PA, PF, PS]) hash(out, in unsafe.Pointer) {
	point, err := g.hasher(advance[[64]byte](&in), hashTag)
	insist(err)
	g.write(out, &point)
}

func (g group[A, F, S, PA, PF, PS]) test(out, in unsafe.Pointer) {
	var point A
	g.read(&point, &in)
	*(*bool)(out) = PA(&point).IsInSubGroup()
}

// MultiExp always starts goroutines. They take turns on one CPU, and their time is counted.
func (g group[A, F, S, PA, PF, PS]) msm(out, in unsafe.Pointer) {
	runtime.GOMAXPROCS(1)
	points, scalars := make([]A, msmPoints), make([]S, msmPoints)
	for i := range points {
		g.read(&points[i], &in)
	}
	for i := range scalars {
		insist(PS(&scalars[i]).SetBytesCanonical(advance[S](&in)))
	}
	sum, err := any(new(A)).(interface {
		MultiExp([]A, []S, ecc.MultiExpConfig) (*A, error)
	}).MultiExp(points, scalars, ecc.MultiExpConfig{NbTasks: 1})
	insist(err)
	g.write(out, sum)
}
