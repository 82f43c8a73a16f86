//! G1 and G2 of blst. The layouts are those of `csrc/python/catalogue/pairing_groups.c`.
use crate::{Bytes32, Bytes64, Unused};
use blst::*;
use std::ptr::null;
use std::slice::{from_raw_parts, from_raw_parts_mut};

const TAG: &[u8] = b"CTPERF-BENCHMARK";
const MSM_POINTS: usize = 4096;

type Coefficient = [u8; 48];

/// An affine point is its coefficients end to end, in blst as in the catalogue.
unsafe fn read<Affine: Default>(point: *const Coefficient) -> Affine {
    let mut affine = Affine::default();
    let count = size_of::<Affine>() / size_of::<blst_fp>();
    let coefficients = from_raw_parts_mut((&raw mut affine).cast::<blst_fp>(), count);
    for (to, from) in coefficients.iter_mut().zip(from_raw_parts(point, count)) {
        blst_fp_from_bendian(to, from.as_ptr());
    }
    affine
}

unsafe fn write<Affine>(out: *mut Coefficient, affine: &Affine) {
    let count = size_of::<Affine>() / size_of::<blst_fp>();
    let coefficients = from_raw_parts((&raw const *affine).cast::<blst_fp>(), count);
    for (to, from) in from_raw_parts_mut(out, count).iter_mut().zip(coefficients) {
        blst_bendian_from_fp(to.as_mut_ptr(), from);
    }
}

fn little_endian(mut scalar: Bytes32) -> Bytes32 {
    scalar.reverse();
    scalar
}

macro_rules! group {
    ($name:literal, $degree:literal, $point:ty, $affine:ty,
     $from_affine:ident, $to_affine:ident, $mult:ident, $hash:ident, $in_subgroup:ident) => {
        const _: () = {
            unsafe fn finish(out: *mut Coefficient, point: &$point) {
                let mut affine = <$affine>::default();
                $to_affine(&mut affine, point);
                write(out, &affine);
            }

            #[export_name = concat!("entry_bls381_", $name, "_mul")]
            unsafe extern "C" fn mul(out: *mut Coefficient, _: Unused, p: *const Coefficient) {
                let scalar = little_endian(*p.add(3 * $degree).cast());
                let (mut point, mut product) = (<$point>::default(), <$point>::default());
                $from_affine(&mut point, &read(p));
                $mult(&mut product, &point, scalar.as_ptr(), 255);
                finish(out, &product);
            }

            #[export_name = concat!("entry_bls381_hash_", $name)]
            unsafe extern "C" fn hash(out: *mut Coefficient, _: Unused, message: &Bytes64) {
                let mut point = <$point>::default();
                $hash(&mut point, message.as_ptr(), 64, TAG.as_ptr(), TAG.len(), null(), 0);
                finish(out, &point);
            }

            #[export_name = concat!("entry_bls381_", $name, "_in_subgroup")]
            unsafe extern "C" fn in_subgroup(out: &mut bool, _: Unused, p: *const Coefficient) {
                *out = $in_subgroup(&read(p));
            }
        };
    };
}

#[rustfmt::skip]
group!("g1", 1, blst_p1, blst_p1_affine,
       blst_p1_from_affine, blst_p1_to_affine, blst_p1_mult, blst_hash_to_g1, blst_p1_affine_in_g1);
#[rustfmt::skip]
group!("g2", 2, blst_p2, blst_p2_affine,
       blst_p2_from_affine, blst_p2_to_affine, blst_p2_mult, blst_hash_to_g2, blst_p2_affine_in_g2);

#[no_mangle]
unsafe extern "C" fn entry_bls381_g1_msm4096(
    out: *mut Coefficient,
    _: Unused,
    input: *const Coefficient,
) {
    let points: Vec<blst_p1_affine> = (0..MSM_POINTS).map(|i| read(input.add(3 * i))).collect();
    let scalars = from_raw_parts(input.add(3 * MSM_POINTS).cast::<Bytes32>(), MSM_POINTS);
    let scalars: Vec<u8> = scalars.iter().copied().flat_map(little_endian).collect();
    let mut sum = blst_p1_affine::default();
    blst_p1_to_affine(&mut sum, &points.mult(&scalars, 255));
    write(out, &sum);
}
