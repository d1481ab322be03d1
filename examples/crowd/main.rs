//! 100,000 villagers, each with a machine of its own, updated in three ways.
//!
//! In a plain loop the processor cannot guess which state's code comes next. `update_each` visits
//! the machines grouped by state, so it can. Run with `cargo run --release --example crowd`.

mod villager;

use std::time::Instant;

use rayon::prelude::*;

use villager::{Routine, RoutineState, Villager};

const VILLAGERS: usize = 100_000;
const FRAMES: usize = if cfg!(debug_assertions) { 20 } else { 500 };

/// Large enough that each state has many villagers in a chunk, small enough to keep every core busy.
const CHUNK: usize = 4096;

/// A way to give each villager one update.
type Frame = fn(&mut [Routine], &mut [Villager]);

fn plain_loop(routines: &mut [Routine], villagers: &mut [Villager]) {
    for (routine, villager) in routines.iter_mut().zip(villagers) {
        routine.update(villager);
    }
}

fn grouped(routines: &mut [Routine], villagers: &mut [Villager]) {
    Routine::update_each(routines, |index, routine| {
        routine.update(&mut villagers[index]);
    });
}

fn grouped_on_all_cores(routines: &mut [Routine], villagers: &mut [Villager]) {
    routines
        .par_chunks_mut(CHUNK)
        .zip(villagers.par_chunks_mut(CHUNK))
        .for_each(|(routines, villagers)| grouped(routines, villagers));
}

#[derive(PartialEq)]
struct Village {
    states: Vec<RoutineState>,
    villagers: Vec<Villager>,
}

/// Runs the same village from the start, and prints the rate.
fn simulate(name: &str, frame: Frame) -> Village {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut villagers: Vec<Villager> = (0..VILLAGERS).map(|_| Villager::new(rng.fork())).collect();
    let mut routines: Vec<Routine> = villagers
        .iter_mut()
        .map(|villager| {
            let state = RoutineState::ALL[rng.usize(..RoutineState::ALL.len())];
            Routine::start_in(villager, state).expect("no state has parameters")
        })
        .collect();

    let start = Instant::now();
    for _ in 0..FRAMES {
        frame(&mut routines, &mut villagers);
    }
    let seconds = start.elapsed().as_secs_f64();
    let rate = (VILLAGERS * FRAMES) as f64 / seconds / 1e6;
    let each = seconds * 1e3 / FRAMES as f64;
    println!("{name:<32}{rate:>7.1} million updates a second, {each:.2} ms a frame");

    let states = routines.iter().map(Routine::state).collect();
    Village { states, villagers }
}

fn main() {
    if cfg!(debug_assertions) {
        println!("This is a debug build: add --release for true rates.");
    }
    println!("{VILLAGERS} villagers, {FRAMES} frames\n");
    let village = simulate("plain loop", plain_loop);
    let threads = format!(
        "update_each, rayon ({} threads)",
        rayon::current_num_threads()
    );
    for other in [
        simulate("update_each, one thread", grouped),
        simulate(&threads, grouped_on_all_cores),
    ] {
        assert!(other == village, "the order of updates changed the result");
    }

    println!("\nAll three end with the same village:");
    for state in RoutineState::ALL.iter() {
        let count = village.states.iter().filter(|&each| each == state).count();
        println!("{count:>8} {state}");
    }
}

#[test]
fn a_villager_goes_through_the_whole_routine() {
    let mut villager = Villager::new(fastrand::Rng::with_seed(1));
    let mut routine = Routine::new(&mut villager);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..5000 {
        routine.update(&mut villager);
        seen.insert(routine.state());
    }
    assert!(seen.iter().eq(&RoutineState::ALL));
}
