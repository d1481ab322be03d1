use std::time::Duration;

use statechart_runtime::sequence;

fn main() {
    let _ = sequence!(|text: &mut String, dt: Duration| {
        let _ = text.parse::<u32>()?;
        let _ = cancelled!();
        finally!({
            println!("{:?}", dt);
            return;
        });
        loop {
            over!(1s, |_| break);
            if text.is_empty() {
                break 5;
            }
            if text.len() == 1 {
                return 5;
            }
        }
    });
    let _ = sequence!(|_: &mut ()| {
        break;
    });
}
