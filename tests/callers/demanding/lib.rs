//! Both macros, from a crate that gives them nothing and lets nothing pass. It knows the library
//! only through another crate's re-export, and is built in each edition.

#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    rust_2018_idioms
)]
#![deny(
    unused_qualifications,
    unused_results,
    unused_lifetimes,
    trivial_casts,
    trivial_numeric_casts
)]
#![deny(clippy::all, clippy::pedantic, clippy::nursery)]

pub mod composed;
pub mod constructs;
pub mod names;
#[cfg(feature = "serde")]
pub mod saved;
pub mod wrapped;

/// Imported wherever a macro is used, to take the place of what the prelude would have.
#[allow(missing_docs, missing_debug_implementations, non_camel_case_types)]
pub mod shadows {
    pub struct Option;
    pub struct Some;
    pub struct None;
    pub struct Result;
    pub struct Ok;
    pub struct Err;
    pub struct Default;
    pub struct Clone;
    pub struct Iterator;
    pub struct FnMut;
    pub struct Duration;
    pub mod core {}
    pub mod std {}
    pub mod statechart_runtime {}
}
