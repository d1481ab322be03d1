//! Duration literals such as `1.5s`, read exactly.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::Lit;

const NANOS_PER_SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 5] = [
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", NANOS_PER_SECOND),
    ("min", 60 * NANOS_PER_SECOND),
    ("h", 3_600 * NANOS_PER_SECOND),
];

#[derive(Clone, Copy)]
pub(crate) struct DurationLiteral {
    pub nanos: u64,
    pub span: Span,
}

impl DurationLiteral {
    pub fn parse(literal: &Lit) -> syn::Result<Self> {
        let span = literal.span();
        let fail = |message: &str| syn::Error::new(span, message);
        let digits = match literal {
            Lit::Int(number) => number.base10_digits(),
            Lit::Float(number) => number.base10_digits(),
            _ => return Err(fail("expected a time such as `1.5s` or `30 frames`")),
        };
        let Some((_, unit)) = UNITS.iter().find(|(name, _)| *name == literal.suffix()) else {
            return Err(fail(
                "a time needs a unit: write `us`, `ms`, `s`, `min` or `h` right after the number, \
                 or count in `frames`",
            ));
        };
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let fraction = fraction.trim_end_matches('0');
        if !whole
            .chars()
            .chain(fraction.chars())
            .all(|c| c.is_ascii_digit())
        {
            return Err(fail("write a time as a plain decimal, such as `0.25s`"));
        }
        let too_fine = || fail("this time is finer than a nanosecond; round it");
        let scale = 10u128
            .checked_pow(fraction.len() as u32)
            .ok_or_else(too_fine)?;
        let scaled = format!("{whole}{fraction}")
            .parse::<u128>()
            .ok()
            .and_then(|number| number.checked_mul(*unit))
            .filter(|scaled| scaled / scale <= u128::from(u64::MAX))
            .ok_or_else(|| {
                fail("a time is at most 584 years; shorten it, or leave out what is never to come")
            })?;
        if scaled % scale != 0 {
            return Err(too_fine());
        }
        Ok(Self {
            nanos: (scaled / scale) as u64,
            span,
        })
    }

    /// A constant expression of type `Duration`.
    pub fn expression(self) -> TokenStream {
        let nanos = self.nanos;
        quote_spanned!(self.span=> ::core::time::Duration::from_nanos(#nanos))
    }
}
