use statechart_runtime::{Sequence, sequence};

fn main() {
    let mut body = sequence!(|text: &mut String| {
        let count = ;
        for _ in 0..count {
            wait!(1 frame);
            text.;
        }
        race!({ text.clear() wait!(1s); }, { wait!(until text.len() >); });
        match text.len() {
            0 => { wait!(1s); text.push(, ); }
            _ => {}
        }
    });
    body.update(&mut String::new(), Default::default());
}
