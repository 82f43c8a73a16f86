//! Rust libraries behind the catalogue's entries. The layouts are those of `csrc/python/catalogue/`.
#![allow(dead_code)] // No peer has every operation.

#[cfg(feature = "aws-lc")]
mod aws_lc;
#[cfg(feature = "aws-lc")]
mod aws_lc_ecdsa;
#[cfg(feature = "aws-lc")]
mod aws_lc_symmetric;
#[cfg(feature = "blst")]
mod blst_groups;
#[cfg(feature = "blst")]
mod blst_pairing;
#[cfg(feature = "crrl")]
mod crrl;
#[cfg(feature = "dalek")]
mod dalek;
#[cfg(feature = "graviola")]
mod graviola;
#[cfg(feature = "graviola")]
mod graviola_ecdsa;
#[cfg(feature = "mcl")]
mod mcl_groups;
#[cfg(feature = "mcl")]
mod mcl_pairing;

type Bytes32 = [u8; 32];
type Bytes64 = [u8; 64];

/// An argument that this entry does not read; it may be null.
type Unused = *const u8;

/// A peer signs with the key that `load_key_ed25519_sign` gave it, and reads only the message.
#[repr(C)]
pub struct Signing {
    expanded_key: Bytes64,
    message: Bytes64,
}

#[repr(C)]
pub struct Signed {
    signature: Bytes64,
    public_key: Bytes32,
    message: Bytes64,
}

/// Likewise, a peer reads only the input, which is the PKCS#1 v1.5 encoding of the message.
#[repr(C)]
pub struct RsaSigning {
    key: [u8; 5 * 128],
    input: [u8; 256],
}

#[repr(C)]
pub struct RsaContext {
    n: [u8; 256],
    info: [u8; 16],
    message: Bytes64,
}

#[repr(C)]
pub struct RsaSignature {
    failed: bool,
    bytes: [u8; 256],
}
