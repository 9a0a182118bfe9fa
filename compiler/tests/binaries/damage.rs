//! Truncated, corrupt and self-referring binaries give errors with an offset, never a panic.

use fxport_compiler::{Options, compile, disassemble, translate};

use crate::containers::{LZ4, LZX, xnb};
use crate::{FEATURES, bare_shader, refusal, words};

/// Says whether `content` was refused. What is accepted has to survive translation.
fn is_refused(content: &[u8], translates: bool) -> bool {
    let _ = disassemble("input", content);
    match compile("input", content, &Options::new()) {
        Ok(effect) if translates => translate(&effect, &Default::default()).is_err(),
        Ok(_) => false,
        Err(errors) => {
            assert!(errors.to_string().contains("input, byte "), "{errors}");
            true
        }
    }
}

#[test]
fn every_truncation_is_refused() {
    // The last bytes may be padding.
    for length in (4..FEATURES.len() - 4).step_by(7) {
        assert!(
            is_refused(&FEATURES[..length], false),
            "{length} bytes are accepted"
        );
    }
}

#[test]
fn any_word_may_be_corrupt() {
    let mut refused = 0;
    for position in (4..FEATURES.len()).step_by(4) {
        let mut content = FEATURES.to_vec();
        let old = u32::from_le_bytes(content[position..][..4].try_into().unwrap());
        let new = [
            u32::MAX,
            old.wrapping_add(1),
            0,
            old ^ 0x1000_2000,
            0x7FFF_FFFF,
        ][position / 4 % 5];
        content[position..][..4].copy_from_slice(&new.to_le_bytes());
        refused += usize::from(is_refused(&content, false));
    }
    assert!(refused > FEATURES.len() / 16, "only {refused} were refused");
}

#[test]
fn any_bit_of_a_shader_may_be_corrupt() {
    let shader = bare_shader();
    let length = shader
        .chunks(4)
        .position(|token| token == [0xFF, 0xFF, 0, 0])
        .unwrap()
        * 4
        + 4;
    let flipped = |bit: usize| {
        let mut content = shader[..length].to_vec();
        content[bit / 8] ^= 1 << (bit % 8);
        is_refused(&content, true)
    };
    assert!(
        (32..length * 8)
            .step_by(3)
            .filter(|&bit| flipped(bit))
            .count()
            > 100
    );
}

#[test]
fn compressed_data_may_be_corrupt() {
    for flags in [LZX, LZ4] {
        let file = xnb(flags, &FEATURES[..64]);
        for bit in 6 * 8..file.len() * 8 {
            let mut content = file.clone();
            content[bit / 8] ^= 1 << (bit % 8);
            assert!(is_refused(&content, false));
        }
    }
}

/// A shader whose one constant is of the first of `types`, which start at offset 48 of its table.
fn shader_with_types(types: &[u32]) -> Vec<u8> {
    let table = [&[28, 0, 0, 1, 28, 0, 0], &[0, 2, 1, 48, 0][..], types].concat();
    let comment = [
        0xFFFE | (table.len() as u32 + 1) << 16,
        u32::from_le_bytes(*b"CTAB"),
    ];
    words(&[&[0xFFFF_0200], &comment[..], &table, &[0xFFFF]].concat())
}

#[test]
fn struct_cannot_hold_itself() {
    let message = refusal(shader_with_types(&[5, 0x1_0001, 0x1_0001, 64, 0, 48]));
    assert!(message.contains("levels of nesting"), "{message}");
}

#[test]
fn shared_offsets_cannot_multiply_the_work() {
    // Each struct has two members of the next, so 40 of them describe 2^40 numbers.
    let level = |at: u32| [5, 0x1_0001, 0x2_0001, at + 16, 0, at + 32, 0, at + 32];
    let types: Vec<_> = (0..40)
        .flat_map(|depth| level(48 + 32 * depth))
        .chain([0x3_0000, 0x1_0001, 1, 0])
        .collect();
    let message = refusal(shader_with_types(&types));
    assert!(message.contains("far more data than it holds"), "{message}");
}

#[test]
fn count_is_checked_against_the_length() {
    let message = refusal(words(&[0xFEFF_0901, 0, u32::MAX, 0, 0, 0]));
    assert!(
        message.ends_with("input, byte 24: 4294967295 items cannot fit in the 0 bytes left"),
        "{message}"
    );
}

#[test]
fn constant_table_cannot_declare_more_than_the_limit_on_data() {
    // Every entry is an array of 65,535 floats, and has a name of its own.
    let (count, entries) = (200, 28);
    let (ty, names) = (entries + 20 * count, entries + 20 * count + 16);
    let table: Vec<u32> = [28, 0, 0, count, entries, 0, 0]
        .into_iter()
        .chain((0..count).flat_map(|index| [names + 4 * index, 2, 1, ty, 0]))
        .chain([0x3_0000, 0x1_0001, 0xFFFF, 0])
        .chain((0..count).map(|index| 0x4141 + index % 26 + (index / 26) * 256))
        .collect();
    let comment = [
        0xFFFE | (table.len() as u32 + 1) << 16,
        u32::from_le_bytes(*b"CTAB"),
    ];
    // A long file may describe much.
    let padding = vec![0; 1 << 19];
    let message = refusal(words(
        &[&[0xFFFF_0200], &comment[..], &table, &[0xFFFF], &padding].concat(),
    ));
    assert!(message.contains("8000000 components"), "{message}");
}
