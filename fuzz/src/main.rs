//! Feeds both macros whatever reaches new code in them. An input is `m` or `s`, for the macro, and
//! then its tokens.

#![no_main]

#[path = "../../statechart-compiler/tests/robustness/harness.rs"]
mod harness;

use harness::Macro;
use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use proc_macro2::TokenStream;

fn decode(data: &[u8]) -> Option<(Macro, TokenStream)> {
    // Otherwise every input's text is kept for its spans.
    proc_macro2::extra::invalidate_current_thread_spans();
    let which = match data.first()? {
        b'm' => Macro::Machine,
        b's' => Macro::Sequence,
        _ => return None,
    };
    Some((which, str::from_utf8(&data[1..]).ok()?.parse().ok()?))
}

fuzz_target!(|data: &[u8]| -> Corpus {
    let Some((which, tokens)) = decode(data) else {
        return Corpus::Reject;
    };
    harness::check(which, &tokens);
    Corpus::Keep
});

// Changing bytes finds new words and literals, and changing tokens keeps the brackets matched.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let (which, tokens) = match decode(&data[..size]) {
        Some(_) if rng.bool() => return fuzzer_mutate(data, size, max_size),
        Some((which, tokens)) if rng.u8(..100) > 0 => (which, harness::mutate(tokens, &mut rng)),
        _ => rng.choice(harness::seeds()).unwrap(),
    };
    let letter = if which == Macro::Machine { 'm' } else { 's' };
    let text = format!("{letter} {tokens}");
    let size = text.len().min(max_size);
    data[..size].copy_from_slice(&text.as_bytes()[..size]);
    size
});
