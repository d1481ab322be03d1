//! The explorer beside stateright, each on one thread and in a process of its own:
//! `cargo bench -p statechart-benches --features explore --bench explore`.
//!
//! The world is three lifts. stateright searches it twice:
//! through the same machines, and through a model of them that is written by hand.

use std::error::Error;
use std::hash::Hash;
use std::process::Command;
use std::time::Instant;

use statechart_explore::Explorer;
use stateright::{Checker, Model, Property};
use wait4::Wait4;

const CONTENDERS: [&str; 3] = ["ours", "stateright", "stateright on a model"];
/// A lift has two states for each floor, so the last gives a million.
const FLOORS: [u8; 3] = [25, 40, 50];
const REPEATS: usize = 3;

statechart_runtime::state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Lift(floors: u8) {
        #[derive(Clone, Copy, Debug, PartialEq)]
        events { Door, Up }
        pub let floor: u8 = 0;

        state Shut {
            on Door => Open;
            on Up { *floor = (*floor + 1) % floors; }
        }
        state Open { on Door => Shut; }
    }
}

trait Subject: Clone + Default + Hash + std::fmt::Debug + PartialEq + Send + Sync + 'static {
    fn react(&mut self, floors: u8, event: LiftEvent);
    fn floor(&self) -> u8;
}

impl Subject for Lift {
    fn react(&mut self, floors: u8, event: LiftEvent) {
        self.send(floors, event);
    }

    fn floor(&self) -> u8 {
        self.data::<LiftData>().map_or(0, |data| data.floor)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct ByHand {
    is_open: bool,
    floor: u8,
}

impl Subject for ByHand {
    fn react(&mut self, floors: u8, event: LiftEvent) {
        match event {
            LiftEvent::Door => self.is_open ^= true,
            LiftEvent::Up if self.is_open => {}
            LiftEvent::Up => self.floor = (self.floor + 1) % floors,
        }
    }

    fn floor(&self) -> u8 {
        self.floor
    }
}

type Action = (usize, LiftEvent);

fn actions() -> impl Iterator<Item = Action> {
    (0..3).flat_map(|lift| [(lift, LiftEvent::Door), (lift, LiftEvent::Up)])
}

struct Building<L> {
    lift: L,
    floors: u8,
}

impl<L: Subject> Building<L> {
    fn start(&self) -> [L; 3] {
        std::array::from_fn(|_| self.lift.clone())
    }

    fn is_safe(&self, lifts: &[L; 3]) -> bool {
        lifts.iter().all(|lift| lift.floor() < self.floors)
    }

    fn search_with_stateright(self) -> usize {
        let checker = self.checker().threads(1).spawn_bfs().join();
        checker.assert_properties();
        checker.unique_state_count()
    }
}

impl<L: Subject> Model for Building<L> {
    type State = [L; 3];
    type Action = Action;

    fn init_states(&self) -> Vec<[L; 3]> {
        vec![self.start()]
    }

    fn actions(&self, _: &[L; 3], all: &mut Vec<Action>) {
        all.extend(actions());
    }

    fn next_state(&self, lifts: &[L; 3], (lift, event): Action) -> Option<[L; 3]> {
        let mut lifts = lifts.clone();
        lifts[lift].react(self.floors, event);
        Some(lifts)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("in the shaft", Self::is_safe)]
    }
}

/// Gives the number of states.
fn search(contender: usize, floors: u8) -> usize {
    let lift = Lift::new(floors);
    let building = Building { lift, floors };
    match contender {
        0 => {
            Explorer::new(|| building.start())
                .actions(actions(), |w, (lift, event)| w[lift].react(floors, event))
                .always("in the shaft", |lifts| building.is_safe(lifts))
                .prove()
                .states
        }
        1 => building.search_with_stateright(),
        _ => {
            let lift = ByHand::default();
            Building { lift, floors }.search_with_stateright()
        }
    }
}

/// Seconds and peak megabytes.
fn measure(contender: usize, floors: u8) -> Result<[f64; 2], Box<dyn Error>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([contender.to_string(), floors.to_string()]);
    let start = Instant::now();
    let ended = command.spawn()?.wait4()?;
    if !ended.status.success() {
        return Err(format!("{} has failed", CONTENDERS[contender]).into());
    }
    let megabytes = ended.rusage.maxrss as f64 / 1e6;
    Ok([start.elapsed().as_secs_f64(), megabytes])
}

fn state_count(floors: u8) -> usize {
    (2 * usize::from(floors)).pow(3)
}

fn main() -> Result<(), Box<dyn Error>> {
    if let [_, contender, floors] = &Vec::from_iter(std::env::args())[..] {
        let floors = floors.parse()?;
        assert_eq!(search(contender.parse()?, floors), state_count(floors));
        return Ok(());
    }
    println!("| states | contender | states a second | peak MB |\n|--:|---|--:|--:|");
    for floors in FLOORS {
        let mut best = [[f64::INFINITY; 2]; 3];
        for contender in (0..CONTENDERS.len()).cycle().take(3 * REPEATS) {
            let ([seconds, megabytes], best) = (measure(contender, floors)?, &mut best[contender]);
            *best = [best[0].min(seconds), best[1].min(megabytes)];
        }
        let states = state_count(floors);
        for (name, [seconds, megabytes]) in CONTENDERS.into_iter().zip(best) {
            let rate = states as f64 / seconds;
            println!("| {states} | {name} | {rate:.0} | {megabytes:.0} |");
        }
    }
    Ok(())
}
