//! How the macros read their input: fragments of users' macros, `cfg`s and contextual words.

mod conditional;
mod contextual;
mod fragments;
