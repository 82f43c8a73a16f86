//! G1 and G2 of mcl. The layouts are those of `csrc/python/catalogue/pairing_groups.c`.
//!
//! mcl holds one curve at a time, so each benchmark's `load_key` chooses it.
use crate::{Bytes64, Unused};
use mcl_rust::{get_fp_serialized_size, init, CurveType, Fp, Fr, G1, G2};
use std::slice::{from_raw_parts, from_raw_parts_mut};

const TAG: &[u8] = b"CTPERF-BENCHMARK";
const MSM_POINTS: usize = 4096;
const RFC_9380: i32 = 5;

// What the crate's library has, but the crate does not wrap.
extern "C" {
    fn mclBn_setMapToMode(mode: i32) -> i32;
    fn mclBnFp_getLittleEndian(out: *mut u8, size: usize, x: *const Fp) -> usize;
    fn mclBnG1_isValidOrder(p: *const G1) -> i32;
    fn mclBnG2_isValidOrder(p: *const G2) -> i32;
    fn mclBnG1_hashAndMapToWithDst(p: *mut G1, m: *const u8, n: usize, t: *const u8, k: usize);
    fn mclBnG2_hashAndMapToWithDst(p: *mut G2, m: *const u8, n: usize, t: *const u8, k: usize);
}

fn coefficient_bytes() -> usize {
    get_fp_serialized_size() as usize
}

/// Takes `size` big-endian bytes from the input, and hands them over little-endian.
unsafe fn take(input: &mut *const u8, size: usize, set: impl FnOnce(&[u8]) -> bool) {
    let mut bytes = [0; 48];
    bytes[..size].copy_from_slice(from_raw_parts(*input, size));
    bytes[..size].reverse();
    *input = input.add(size);
    assert!(set(&bytes[..size]));
}

unsafe fn coefficients<Point>(point: &mut Point) -> &mut [Fp] {
    from_raw_parts_mut((&raw mut *point).cast(), size_of::<Point>() / size_of::<Fp>())
}

unsafe fn read_point<Point: Default>(input: &mut *const u8) -> Point {
    let mut point = Point::default();
    for coefficient in coefficients(&mut point) {
        take(input, coefficient_bytes(), |bytes| coefficient.deserialize(bytes));
    }
    point
}

unsafe fn read_scalar(input: &mut *const u8) -> Fr {
    let mut scalar = Fr::zero();
    take(input, 32, |bytes| scalar.deserialize(bytes));
    scalar
}

unsafe fn write<Point: Default>(out: *mut u8, point: &Point, normalize: fn(&mut Point, &Point)) {
    let (mut affine, size) = (Point::default(), coefficient_bytes());
    normalize(&mut affine, point);
    let all = coefficients(&mut affine);
    for (i, coefficient) in all[..all.len() / 3 * 2].iter().enumerate() {
        let bytes = from_raw_parts_mut(out.add(i * size), size);
        bytes.fill(0);
        mclBnFp_getLittleEndian(bytes.as_mut_ptr(), size, coefficient);
        bytes.reverse();
    }
}

macro_rules! entry {
    ($curve:ident, [$($name:literal),*], $run:expr) => {
        const _: () = {
            #[export_name = concat!("load_key_", $($name),*)]
            unsafe extern "C" fn load() {
                assert!(init(CurveType::$curve));
                if matches!(CurveType::$curve, CurveType::BLS12_381) {
                    assert_eq!(mclBn_setMapToMode(RFC_9380), 0);
                }
            }

            #[export_name = concat!("entry_", $($name),*)]
            unsafe extern "C" fn entry(out: *mut u8, _: Unused, input: *const u8) {
                let run: unsafe fn(*mut u8, *const u8) = $run;
                run(out, input)
            }
        };
    };
}

macro_rules! group {
    ($curve:ident, $name:literal, $label:literal, $point:ident, $in_subgroup:ident) => {
        entry!($curve, [$name, $label, "_mul"], |out, mut input| {
            let (point, mut product) = (read_point(&mut input), $point::zero());
            $point::mul(&mut product, &point, &read_scalar(&mut input));
            write(out, &product, $point::normalize);
        });
        entry!($curve, [$name, $label, "_in_subgroup"], |out, mut input| {
            *out = $in_subgroup(&read_point(&mut input)) as u8;
        });
    };
}

unsafe fn msm(out: *mut u8, mut input: *const u8) {
    let points: Vec<G1> = (0..MSM_POINTS).map(|_| read_point(&mut input)).collect();
    let scalars: Vec<Fr> = (0..MSM_POINTS).map(|_| read_scalar(&mut input)).collect();
    let mut sum = G1::zero();
    G1::mul_vec(&mut sum, &points, &scalars);
    write(out, &sum, G1::normalize);
}

macro_rules! curve {
    ($curve:ident, $name:literal) => {
        group!($curve, $name, "_g1", G1, mclBnG1_isValidOrder);
        group!($curve, $name, "_g2", G2, mclBnG2_isValidOrder);
        entry!($curve, [$name, "_g1_msm4096"], msm);
    };
}

curve!(BN254, "bn254_nogami");
curve!(SNARK, "bn254");
curve!(BLS12_377, "bls377");
curve!(BLS12_381, "bls381");

macro_rules! hash {
    ($name:literal, $point:ident, $hash:ident) => {
        entry!(BLS12_381, [$name], |out, message| {
            let mut point = $point::zero();
            $hash(&mut point, message, size_of::<Bytes64>(), TAG.as_ptr(), TAG.len());
            write(out, &point, $point::normalize);
        });
    };
}

hash!("bls381_hash_g1", G1, mclBnG1_hashAndMapToWithDst);
hash!("bls381_hash_g2", G2, mclBnG2_hashAndMapToWithDst);
