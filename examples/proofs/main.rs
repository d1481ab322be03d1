//! Two designs with faults that the explorer finds, and proofs of the mended ones:
//! `cargo run --example proofs --features explore`.

mod channel;
mod microwave;

use channel::Mistake;

fn main() {
    show("A microwave", microwave::explorer(false).run());
    show("The microwave, mended", microwave::explorer(true).run());
    for mistake in [Mistake::TakesAnyAck, Mistake::AcksOnce] {
        let title = format!("A lossy channel with {mistake:?}");
        show(&title, channel::explorer(Some(mistake)).run());
    }
    show("The channel, mended", channel::explorer(None).run());
}

fn show<W>(title: &str, result: Result<statechart_explore::Proof<W>, statechart_explore::Failure>) {
    match result {
        Ok(proof) => println!("== {title}\n{proof}\n"),
        Err(failure) => println!("== {title}\n{failure}\n"),
    }
}
