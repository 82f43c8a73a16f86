// Cloudflare's circl behind the catalogue's entries. The layouts are those of csrc/python/catalogue/rsa.c.
package main

import "C"

import (
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"math/big"
	"unsafe"

	"github.com/cloudflare/circl/blindsign/blindrsa"
	"github.com/cloudflare/circl/blindsign/blindrsa/partiallyblindrsa"
)

type context struct {
	n         [256]byte
	info      [16]byte
	message   [64]byte
	signature [256]byte
}

// A peer signs with the key that it was given to load, and reads only the input.
type signing struct {
	key   [5 * 128]byte
	input [256]byte
}

type blinding struct {
	message [64]byte
	salt    [48]byte
	r       [256]byte
}

var (
	key           *rsa.PrivateKey
	signer        blindrsa.Signer
	partialSigner partiallyblindrsa.Signer
	verifier      partiallyblindrsa.Verifier
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(der *byte, length uintptr) {
	key = must(x509.ParsePKCS1PrivateKey(unsafe.Slice(der, length)))
	signer = blindrsa.NewSigner(key)
	partialSigner = must(partiallyblindrsa.NewSigner(key, crypto.SHA384))
	verifier = partiallyblindrsa.NewVerifier(&key.PublicKey, crypto.SHA384)
}

// succeed writes the status and then the result.
func succeed(out *byte, result []byte) {
	*out = 0
	copy(unsafe.Slice(out, 1+len(result))[1:], result)
}

//export load_key_rfc9474_blind_sign
func load_key_rfc9474_blind_sign(der *byte, length uintptr) { load(der, length) }

//export load_key_pbrsa_blind_sign
func load_key_pbrsa_blind_sign(der *byte, length uintptr) { load(der, length) }

//export load_key_pbrsa_blind
func load_key_pbrsa_blind(der *byte, length uintptr) { load(der, length) }

//export load_key_pbrsa_verify
func load_key_pbrsa_verify(der *byte, length uintptr) { load(der, length) }

//export entry_rfc9474_blind_sign
func entry_rfc9474_blind_sign(out *byte, secret, _ unsafe.Pointer, backend int32) {
	succeed(out, must(signer.BlindSign((*signing)(secret).input[:])))
}

//export entry_pbrsa_blind_sign
func entry_pbrsa_blind_sign(out *byte, secret, public unsafe.Pointer, backend int32) {
	input, info := (*signing)(secret).input[:], (*context)(public).info[:]
	succeed(out, must(partialSigner.BlindSign(input, info)))
}

// The steps of Blind, with the benchmark's salt and r in place of random ones.
//
//export entry_pbrsa_blind
func entry_pbrsa_blind(out *byte, secret, public unsafe.Pointer, backend int32) {
	s, info := (*blinding)(secret), (*context)(public).info[:]
	r := new(big.Int).SetBytes(s.r[:])
	inverse := r.ModInverse(r, key.N).FillBytes(make([]byte, 256))
	blinded, _, err := verifier.FixedBlind(s.message[:], info, s.salt[:], s.r[:], inverse)
	succeed(out, append(must(blinded, err), inverse...))
}

//export entry_pbrsa_verify
func entry_pbrsa_verify(out *bool, _, public unsafe.Pointer, backend int32) {
	c := (*context)(public)
	*out = verifier.Verify(c.message[:], c.info[:], c.signature[:]) == nil
}

func main() {}
