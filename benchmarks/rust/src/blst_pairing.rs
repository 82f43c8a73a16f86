//! Fp and the pairing of blst. The layouts are those of `csrc/python/catalogue/pairings.c`.
use crate::Unused;
use blst::*;

type Coefficient = [u8; 48];

#[repr(C)]
struct Chain {
    length: [u8; 2],
    a: Coefficient,
    b: Coefficient,
}

fn read(bytes: &Coefficient) -> blst_fp {
    let mut x = blst_fp::default();
    unsafe { blst_fp_from_bendian(&mut x, bytes.as_ptr()) };
    x
}

fn write(out: &mut Coefficient, x: &blst_fp) {
    unsafe { blst_bendian_from_fp(out.as_mut_ptr(), x) };
}

#[no_mangle]
extern "C" fn entry_bls381_fp_mul(out: &mut Coefficient, _: Unused, chain: &Chain, _: i32) {
    let (mut a, b) = (read(&chain.a), read(&chain.b));
    for _ in 0..u16::from_be_bytes(chain.length) {
        unsafe { blst_fp_mul(&raw mut a, &raw const a, &b) };
    }
    write(out, &a);
}

#[no_mangle]
extern "C" fn entry_bls381_fp_inv(out: &mut Coefficient, _: Unused, a: &Coefficient, _: i32) {
    let mut inverse = blst_fp::default();
    unsafe { blst_fp_inverse(&mut inverse, &read(a)) };
    write(out, &inverse);
}

#[no_mangle]
extern "C" fn entry_bls381_pairing(
    out: &mut [Coefficient; 12],
    _: Unused,
    points: &[Coefficient; 6],
    _: i32,
) {
    let [x, y, x0, x1, y0, y1] = points.each_ref().map(read);
    let q = blst_p2_affine {
        x: blst_fp2 { fp: [x0, x1] },
        y: blst_fp2 { fp: [y0, y1] },
    };
    let e = blst_fp12::miller_loop(&q, &blst_p1_affine { x, y }).final_exp();
    let coefficients = e.fp6.iter().flat_map(|c| &c.fp2).flat_map(|c| &c.fp);
    for (bytes, coefficient) in out.iter_mut().zip(coefficients) {
        write(bytes, coefficient);
    }
}
