//! Every construct, for a caller with no prelude, shadowed names and every lint on.

#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(
    warnings,
    unused,
    rust_2018_idioms,
    trivial_numeric_casts,
    unused_qualifications
)]
#![deny(clippy::pedantic, clippy::nursery)]

use ::statechart_runtime::{Sequence, sequence};

#[expect(dead_code)]
struct Option;
#[expect(dead_code)]
struct Some;
#[expect(dead_code)]
struct None;
#[expect(dead_code)]
struct Result;

pub fn every_construct()
-> impl Sequence<u32> + ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync {
    let bonus = 100;
    sequence!(#[carry_time] move(bonus) |total: &mut u32, dt: ::core::time::Duration| {
            let _guard = *total + 1;
            let mut sum = 0;
            finally!({
                if !cancelled!() {
                    *total += sum;
                }
            });
            'outer: for round in 0..5 {
                wait!(round frames);
                if round == 0 {
                    continue;
                } else if round == 3 {
                    wait!(dt);
                    break 'outer;
                }
                match round {
                    1 => wait!(until sum < 9),
                    other => step!(|f| f == other),
                }
                sum += round;
            }
            while sum < 10 {
                over!(0.2s, |t| {
     if t > 0.0 { sum += 1; }
    });
            }
            all!({ run!(sequence!(|total: &mut u32| *total += 10)) }, { wait!(1s) });
            race!({ wait!(1h); return; }, { wait!(1 frame); });
            sum += bonus;
        })
}

macro_rules! touch {
    ($value:expr) => {{
        let _ = &$value;
    }};
}

sequence! {
    #[derive(::core::clone::Clone)]
    #[cfg_attr(feature = "serde", snapshot)]
    pub fn add<T: ::core::convert::Into<u32>>(amount: T) |total: &mut u32| -> ::core::option::Option<u32> {
        wait!(until let 0.. = *total && *total < 1000);
        over!(0.1s, |_| {});
        let sum = total.checked_add(amount.into())?;
        ::core::option::Option::Some(sum)
    }

    #[derive(::core::clone::Clone)]
    #[cfg_attr(feature = "serde", snapshot)]
    pub fn every_named_construct() |total: &mut u32| -> ::core::option::Option<()> {
        for amount in 1..=3u8 {
            touch!(amount);
            while *total < 1000 {
                *total = run!(add::<u8>(amount))?;
                if amount > 0 {
                    break;
                }
            }
        }
        ::core::option::Option::Some(())
    }
}
