//! Fp and the pairings of mcl. The layouts are those of `csrc/python/catalogue/pairings.c`.
//!
//! mcl holds one curve at a time, so each benchmark's `load_key` chooses it.
use crate::Unused;
use mcl_rust::{init, pairing, CurveType, Fp, Fp2, G1, G2, GT};
use std::array::from_fn;
use std::mem::transmute;

extern "C" {
    fn mclBnFp_getLittleEndian(out: *mut u8, size: usize, x: *const Fp) -> usize;
}

#[repr(C)]
struct Chain {
    length: [u8; 2],
    a: [u8; 48],
    b: [u8; 48],
}

fn read<const N: usize>(mut bytes: [u8; N]) -> Fp {
    let mut x = Fp::zero();
    bytes.reverse();
    assert!(x.set_little_endian(&bytes));
    x
}

fn written<const N: usize>(x: &Fp) -> [u8; N] {
    let mut bytes = [0; N];
    unsafe { mclBnFp_getLittleEndian(bytes.as_mut_ptr(), N, x) };
    bytes.reverse();
    bytes
}

fn pair<const N: usize>(points: &[[u8; N]; 6]) -> [[u8; N]; 12] {
    let [x, y, x0, x1, y0, y1] = points.map(read);
    let z = Fp::from_int(1);
    // The crate keeps the coefficients of Fp2 and GT private, but their layout is C's.
    let [qx, qy, qz]: [Fp2; 3] = unsafe { transmute([x0, x1, y0, y1, z.clone(), Fp::zero()]) };
    let q = G2 {
        x: qx,
        y: qy,
        z: qz,
    };
    let mut e = GT::zero();
    pairing(&mut e, &G1 { x, y, z }, &q);
    let coefficients: [Fp; 12] = unsafe { transmute(e) };
    from_fn(|i| written(&coefficients[i]))
}

macro_rules! entry {
    ($name:literal, $curve:ident, $input:ty => $output:ty, $run:expr) => {
        const _: () = {
            #[export_name = concat!("load_key_", $name)]
            extern "C" fn load(_: Unused, _: usize) {
                assert!(init(CurveType::$curve));
            }

            #[export_name = concat!("entry_", $name)]
            extern "C" fn entry(out: &mut $output, _: Unused, input: &$input, _: i32) {
                *out = $run(input);
            }
        };
    };
}

fn products(chain: &Chain) -> [u8; 48] {
    let (mut a, b) = (read(chain.a), read(chain.b));
    for _ in 0..u16::from_be_bytes(chain.length) {
        a *= &b;
    }
    written(&a)
}

entry!("bls381_fp_mul", BLS12_381, Chain => [u8; 48], products);
entry!("bls381_pairing", BLS12_381, [[u8; 48]; 6] => [[u8; 48]; 12], pair);
entry!("bls377_pairing", BLS12_377, [[u8; 48]; 6] => [[u8; 48]; 12], pair);
entry!("bn254_pairing", SNARK, [[u8; 32]; 6] => [[u8; 32]; 12], pair);
entry!("bn254_nogami_pairing", BN254, [[u8; 32]; 6] => [[u8; 32]; 12], pair);
