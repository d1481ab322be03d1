//! What rustc can only tell once it has the whole program.

use statechart_runtime::{Sequence, sequence};

macro_rules! declare { ($name:ident) => { let $name = 2; } }

fn main() {
    let capture = 1;
    let mut body = sequence!(|n: &mut u32| {
        declare!(capture);
        wait!(1 frame);
        *n = capture;
    });
    body.update(&mut 0, Default::default());
}
