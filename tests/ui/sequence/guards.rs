//! Bodies in which a wait would drop a guard early. Each line that waits must have an error, and
//! tests/sequence/inert.rs has the remedies.

#![allow(unused, non_snake_case)]

use statechart_runtime::{Sequence, sequence, state_machine};

type C = ();
struct Guard(u32);
struct Lock;
struct Holder { guard: Guard, count: u32 }
enum Mode { Idle, Busy }
const LOCK: Lock = Lock;

impl Drop for Guard { fn drop(&mut self) {} }
impl Drop for Lock { fn drop(&mut self) {} }
impl Drop for Mode { fn drop(&mut self) {} }
impl Guard { fn id(&self) -> u32 { 0 } fn close(self) {} fn map(&self) -> u32 { 0 } }
impl Lock { fn id(&self) -> u32 { 0 } }
impl PartialEq for Guard { fn eq(&self, _: &Self) -> bool { true } }

fn guard() -> Guard { Guard(0) }
fn holder() -> Holder { Holder { guard: guard(), count: 0 } }
fn tried() -> Result<u32, Guard> { Ok(0) }
fn mode() -> Mode { Mode::Idle }
fn yes() -> bool { true }
fn peek(_: &Guard) -> u32 { 0 }

fn locals() {
    let _ = sequence!(|_: &mut C| { let g = guard(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); wait!(1s); g.id(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); let g = 1; wait!(g frames); });
    let _ = sequence!(|_: &mut C| { let g = guard(); if yes() { drop(g) } wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); while yes() { drop(g); break } wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); 'a: { if yes() { break 'a } drop(g) } wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); yes() && Some(g).is_some(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); let _ = g; wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); g.close(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); { let g = 1; drop(g); } wait!(1s); });
    let _ = sequence!(|_: &mut C| { let mut g = guard(); drop(g); g = guard(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g; if yes() { g = guard(); } wait!(1s); });
    let _ = sequence!(|_: &mut C| { let h = holder(); let Holder { count, .. } = h; wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); let f = move || g.id(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let all = [(1, Some(guard()))]; wait!(1s); });
    let _ = sequence!(|_: &mut C| { #[cfg(all())] let g = guard(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); #[cfg(any())] drop(g); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let g = guard(); if yes() { drop(g); wait!(1s); } yes(); });
    let _ = sequence!(|_: &mut C| { let g = guard(); if yes() { wait!(1s); g.id(); } yes(); });
    let _ = sequence!(|_: &mut C| { let g = guard(); step!(|_| g.id() > 0); });
    let _ = sequence!(|_: &mut C| { let g = guard(); all!({ g.id(); }, { wait!(1s); }); });
    let _ = sequence!(|_: &mut C| { let g = guard(); race!({ wait!(1s); drop(g); }, { wait!(2s); }); wait!(1s); });
    let _ = sequence!(|_: &mut C| { wait!(until let Some(g) = Some(guard())); wait!(1s); });
    let g = guard();
    let _ = sequence!(move(g) |_: &mut C| { wait!(1s); });
}

fn heads() {
    let _ = sequence!(|_: &mut C| match guard().id() { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match guard().map() { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match holder().count { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match peek(&guard()) { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match peek(&Guard(1)) { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match Lock.id() { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match LOCK.id() { n => wait!(1s) });
    let _ = sequence!(|_: &mut C| match Guard(1) == Guard(yes() as u32) { same => wait!(1s) });
    let _ = sequence!(|_: &mut C| match guard() { _ => wait!(1s) });
    let _ = sequence!(|_: &mut C| match guard() { ref g => wait!(1s) });
    let _ = sequence!(|_: &mut C| match guard() { Guard(n) => wait!(1s) });
    let _ = sequence!(|_: &mut C| match mode() { Mode::Idle => wait!(1s), Mode::Busy => {} });
    let _ = sequence!(|_: &mut C| match holder() { Holder { count, .. } => wait!(1s) });
    let _ = sequence!(|_: &mut C| match tried() { Ok(_) | Err(_) => wait!(1s) });
    let _ = sequence!(|_: &mut C| { let g = guard(); match (g, 1) { (_, n) => wait!(1s) } });
    let _ = sequence!(|_: &mut C| if let Some(Guard(n)) = Some(guard()) { wait!(1s) });
    let _ = sequence!(|_: &mut C| if yes() && let 0 = guard().id() { wait!(1s) });
    let _ = sequence!(|_: &mut C| while let Some(_) = Some(guard()) { wait!(1s) });
    let _ = sequence!(|_: &mut C| for n in 0..guard().id() { wait!(1s) });
    let _ = sequence!(|_: &mut C| for n in vec![guard().id()] { wait!(1s) });
    let _ = sequence!(|_: &mut C| for _ in [guard()] { wait!(1s) });
    let _ = sequence!(|_: &mut C| for _g in [guard()] { wait!(1s); break });
}

fn extended() {
    let _ = sequence!(|_: &mut C| { let r = &guard(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let r = (1, [&holder().count]); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let ref r = guard(); wait!(1s); });
    let _ = sequence!(|_: &mut C| { let _ = &mut Lock; wait!(1s); });
    let _ = sequence!(|_: &mut C| { let r = if yes() { &guard() } else { return }; wait!(1s); });
}

sequence! { fn parameter(g: Guard) |_: &mut C| { wait!(1s); } }
sequence! { fn generic<T>(value: T) |_: &mut C| { wait!(1s); } }
sequence! { fn removed() |_: &mut C| { let _g: Guard = guard(); #[cfg(any())] drop(_g); wait!(1s); } }
state_machine! { machine Local { state A { run { let g = guard(); wait!(1 frame); } } } }
state_machine! { machine Head { state A { run { if let 0 = guard().id() { wait!(1 frame); } } } } }
state_machine! { machine Bound { state A { run { if let Some(_g) = Some(guard()) { wait!(1 frame); } } } } }

macro_rules! lock { () => { let _g = guard(); } }
macro_rules! id { () => { guard().id() } }
macro_rules! lent { () => { &guard() } }
macro_rules! some { ($name:ident) => { Some($name) } }

fn statement() { let _ = sequence!(|_: &mut C| { lock!(); wait!(1s); }); }
fn head() { let _ = sequence!(|_: &mut C| match id!() { n => wait!(1s) }); }
fn borrowed() { let _ = sequence!(|_: &mut C| { let r = &id!(); wait!(1s); }); }
fn value() { let _ = sequence!(|_: &mut C| { let r = lent!(); wait!(1s); }); }
fn pattern() { let _ = sequence!(|_: &mut C| { let some!(g) = Some(guard()) else { return }; wait!(1s); }); }
fn capital() { let _ = sequence!(|_: &mut C| if let Some(H) = Some(holder()) { wait!(1s) }); }
fn copied() { let _ = sequence!(|_: &mut C| { finally!({ static N: u32 = 0; }); wait!(1s); }); }
macro_rules! shadow { ($name:ident) => { let $name = 1; } }
fn shadowed() { let _ = sequence!(|_: &mut C| { let g = guard(); { wait!(1s); shadow!(g); drop(g); } wait!(1s); }); }

fn main() {}
