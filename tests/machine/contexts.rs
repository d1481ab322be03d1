//! What a machine can borrow and be generic over.

use std::fmt::{Display, Write};

use crate::support::*;

struct Commands<'a>(&'a mut Vec<u8>);

everywhere! {
    mod several;
    machine M(commands: &mut Commands, out: &mut dyn Write, source: &mut impl Iterator<Item = u8>, scale: u8);
    root { update(text: &str, times: usize); events { Add(u8) } }
    body {
        state A {
            let first: u8 = source.next().unwrap() * scale;
            enter { commands.0.push(*first); }
            execute { out.write_str(&text.repeat(times)).unwrap(); }
            on Add(n) if n < scale => B(n + source.next().unwrap()) { commands.0.push(n); }
        }
        state B(sum: u8) { exit { commands.0.push(*sum * scale); } }
    }
    tests {
        #[test]
        fn borrowed_unsized_generic_and_copied_contexts_are_lent_to_each_call() {
            let (mut bytes, mut text) = (Vec::new(), String::new());
            let mut m = M::new(&mut Commands(&mut bytes), &mut text, &mut (3..), 2);
            m.update(&mut Commands(&mut bytes), &mut text, &mut (0..0), 0, "ab", 2);
            let source = &mut [10].into_iter();
            assert!(!m.send(&mut Commands(&mut bytes), &mut text, source, 1, MEvent::Add(1)).is_handled());
            m.send(&mut Commands(&mut bytes), &mut text, source, 2, MEvent::Add(1));
            m.stop(&mut Commands(&mut bytes), &mut text, source, 3);
            assert_eq!((bytes, text.as_str()), (vec![6, 1, 33], "abab"));
        }
    }
}

state_machine! {
    machine Latch<T: Clone, const N: usize>(shown: &mut String) where T: Display {
        events { Put(T), Show, Hide }
        let history: [Option<T>; N] = [const { None }; N];
        state Empty { on Put(value) => Full(value); }
        state Full(value: T) {
            enter { history.rotate_right(1); history[0] = Some(value.clone()); }
            on Show => push Shown(value.to_string());
            on Put(value) => Full(value);
        }
        state Shown(text: String) {
            enter { shown.push_str(text); }
            defer Put(_);
            on Hide => pop;
        }
    }
}

#[test]
fn a_machine_is_generic_over_types_and_constants() {
    let shown = &mut String::new();
    let mut latch = Latch::<char, 2>::new(shown);
    use LatchEvent::*;
    for event in [Put('a'), Show, Put('b'), Hide, Show] {
        latch.send(shown, event);
    }
    assert_eq!(shown, "ab");
    let history = latch.data::<LatchData<char, 2>>().unwrap().history;
    assert_eq!(history, [Some('b'), Some('a')]);
    assert_eq!(latch.data::<LatchShownData>().unwrap().text, "b");
}

state_machine! {
    machine Reader<'text>(words: &mut Vec<&'text str>) {
        new(text: &'text str);
        initial Reading(text);
        state Reading(rest: &'text str) {
            execute {
                let Some((word, after)) = rest.split_once(' ') else { goto!(Last(*rest)) };
                words.push(word);
                *rest = after;
            }
        }
        final Last(word: &'text str) { enter { words.push(word); } }
    }
}

#[test]
fn a_machine_may_keep_a_borrow_that_it_names() {
    let (text, mut words) = (String::from("one two three"), Vec::new());
    let mut reader = Reader::new(&mut words, &text);
    while reader.update(&mut words).is_running() {}
    assert_eq!(words, ["one", "two", "three"]);
}

macro_rules! counter {
    ($name:ident, $step:expr, $limit:expr) => {
        state_machine! {
            machine $name(total: &mut u32) {
                state Counting {
                    execute { *total += $step * 10; }
                    after ($limit) frames => Counted;
                }
                final Counted;
            }
        }
    };
}

counter!(Threes, 1 + 2, 1 + 1);

#[test]
fn a_users_macro_may_write_the_machine() {
    let mut total = 0;
    let mut counter = Threes::new(&mut total);
    while counter.update(&mut total).is_running() {}
    assert_eq!(total, 60);
}

#[test]
fn a_machine_may_stand_in_a_function_and_use_its_items() {
    const LIMIT: u32 = 2;
    struct Local(u32);
    state_machine! {
        machine Inner(local: &mut Local) {
            state Counting { execute { local.0 += 1; } when local.0 == LIMIT => Counted; }
            final Counted;
        }
    }
    let local = &mut Local(0);
    let mut inner = Inner::new(local);
    assert_eq!(
        [inner.update(local), inner.update(local)],
        [Status::Running, Status::Finished]
    );
}

#[test]
fn self_is_the_machine_except_in_a_blocks_own_items() {
    state_machine! {
        machine Pump<'a, const N: u32>(log: &mut Vec<u32>) {
            new(name: &'a str);
            events { Go(u32) }
            let name: &'a str = name;
            state Idle {
                let level: u32 = Self::FULL;
                enter {
                    struct Own(Option<fn(Self)>);
                    impl Own {
                        const FULL: u32 = 1;
                        fn full(&self) -> u32 { Self::FULL + u32::from(self.0.is_some()) }
                    }
                    let union = Self::FULL + 1;
                    log.extend(vec![*level, Own(None).full(), union, Self::FULL + 2]);
                }
                on Go(n) if n < Self::FULL { goto!(Busy(Self::double(n))) }
            }
            state Busy(n: u32) {
                run { let full: u32 = Self::FULL; wait!(1 frame); log.push(full + *n); }
            }
        }
    }
    impl<const N: u32> Pump<'_, N> {
        const FULL: u32 = N * 10;
        fn double(n: u32) -> u32 {
            2 * n
        }
    }
    let mut log = Vec::new();
    let mut pump = Pump::<5>::new(&mut log, "left");
    assert!(!pump.send(&mut log, PumpEvent::Go(50)).is_handled());
    pump.send(&mut log, PumpEvent::Go(4));
    pump.update(&mut log);
    pump.update(&mut log);
    assert_eq!(log, [50, 1, 51, 52, 58]);
}

#[test]
fn self_is_the_machine_in_a_pattern() {
    state_machine! {
        machine Frame(length: &mut u8) {
            events: (u8, u8);
            state Idle { on (Self::START, n) { *length = n; } }
        }
    }
    impl Frame {
        const START: u8 = 0x7e;
    }
    let (mut frame, mut length) = (Frame::unstarted(), 0);
    frame.send(&mut length, (0x7e, 3));
    frame.send(&mut length, (0x7f, 4));
    assert_eq!(length, 3);
}

#[test]
fn self_is_the_machine_in_the_types_of_data_and_arguments() {
    state_machine! {
        machine Cell<T: Copy>(rival: Option<&Self>) {
            new(gene: T);
            events { Divide }
            pub let gene: T = gene;
            pub let offspring: Vec<Self> = Vec::new();
            state Alive {
                on Divide if rival.is_none() { offspring.push(Self::new(None, *gene)); }
            }
        }
    }
    let (mut cell, rival) = (Cell::new(None, 'a'), Cell::new(None, 'b'));
    cell.send(None, CellEvent::Divide);
    cell.send(Some(&rival), CellEvent::Divide);
    let offspring = &cell.data::<CellData<char>>().unwrap().offspring;
    assert_eq!(offspring.len(), 1);
    assert_eq!(offspring[0].data::<CellData<char>>().unwrap().gene, 'a');
}
