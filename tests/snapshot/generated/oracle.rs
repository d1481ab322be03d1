//! Judges a load by what the machines do, and knows nothing of how a save is matched.
//!
//! Each version is played from start to end. What two versions both do must be done as often
//! when the play begins in the one, is saved, and ends in the other.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    pub frame: u32,
    pub is_lit: bool,
    pub is_rescued: bool,
    counts: BTreeMap<u32, u32>,
    rounds: BTreeMap<u32, u32>,
    log: Vec<(u32, usize)>,
}

impl World {
    pub fn did(&mut self, id: u32, _wording: u32) {
        *self.counts.entry(id).or_default() += 1;
        self.note(id as usize);
    }

    pub fn note(&mut self, what: usize) {
        self.log.push((self.frame, what));
    }

    pub fn twice(&mut self, id: u32) -> bool {
        let round = self.rounds.entry(id).or_default();
        *round = (*round + 1) % 3;
        *round > 0
    }

    pub fn is_even(&self, id: u32) -> bool {
        id.is_multiple_of(2)
    }
}

/// Updates a machine, and gives its save unless it has finished.
pub type Player = Box<dyn FnMut(&mut World) -> Option<Vec<u8>>>;

pub struct Version {
    pub name: &'static str,
    pub start: fn() -> Player,
    pub load: fn(&[u8]) -> Result<Player, String>,
    /// Each id with the loops around it, its wording, and a timer's amount.
    pub facts: &'static [(u32, u32, u32, u32)],
    pub rearrangements: u32,
}

/// Defines `version` for the machine `Quest`.
#[macro_export]
macro_rules! version {
    (json) => {
        version!(serde_json::to_vec, serde_json::from_slice);
    };
    (postcard) => {
        version!(postcard::to_allocvec, postcard::from_bytes);
    };
    ($save:path, $load:path) => {
        fn player(mut quest: Quest) -> Player {
            Box::new(move |world| {
                world.frame += 1;
                let is_running = quest.update(world, Duration::from_millis(100)).is_running();
                is_running.then(|| $save(&quest).unwrap())
            })
        }

        pub fn version(facts: &'static [(u32, u32, u32, u32)], rearrangements: u32) -> Version {
            let load = |save: &[u8]| $load(save).map(player).map_err(|error| error.to_string());
            Version {
                name: module_path!(),
                start: || player(Quest::unstarted()),
                load,
                facts,
                rearrangements,
            }
        }
    };
}

/// The world at the end, and the world and the save after each update before that.
fn play(mut player: Player, mut world: World) -> (World, Vec<(World, Vec<u8>)>) {
    let mut saves = Vec::new();
    while let Some(save) = player(&mut world) {
        assert!(
            world.frame < 2000,
            "the machine is stuck: {}",
            String::from_utf8_lossy(&save)
        );
        saves.push((world.clone(), save));
    }
    (world, saves)
}

/// `tally` counts the loads of an unchanged machine, and of the others those that go on, take `on_changed` and are refused.
pub fn check(seed: u64, versions: &[Version], tally: &mut [u32; 4]) {
    let plays = Vec::from_iter(
        versions
            .iter()
            .map(|version| play((version.start)(), World::default())),
    );
    for (index, (old, (old_end, saves))) in versions.iter().zip(&plays).enumerate() {
        for (world, save) in saves {
            let place = format!(
                "seed {seed}: {} at frame {}, {}",
                old.name,
                world.frame,
                String::from_utf8_lossy(save)
            );
            let same = (old.load)(save).unwrap_or_else(|error| panic!("{error}; {place}"));
            assert!(play(same, world.clone()).0 == *old_end, "{place}");
            tally[0] += 1;
            for (new, (new_end, _)) in versions.iter().zip(&plays).skip(index + 1) {
                let Ok(player) = (new.load)(save) else {
                    tally[3] += 1;
                    continue;
                };
                let (end, _) = play(player, world.clone());
                tally[1 + usize::from(end.is_rescued)] += 1;
                if let Some(id) =
                    misdone([old, new], [old_end, new_end, &end]).filter(|_| !end.is_rescued)
                {
                    panic!(
                        "{id} is done {:?} times in {}; {place}",
                        end.counts.get(&id),
                        new.name
                    );
                }
            }
        }
    }
}

/// Something that both versions do, and that is repeated or skipped in the last of `ends`.
fn misdone([old, new]: [&Version; 2], ends: [&World; 3]) -> Option<u32> {
    let is_misdone = |&&(id, loops, wording, amount): &&(u32, u32, u32, u32)| {
        let Some(&(_, new_loops, new_wording, new_amount)) =
            new.facts.iter().find(|fact| fact.0 == id)
        else {
            return false;
        };
        // What is rewritten and may have moved, or is rewritten and retuned, counts as removed and added.
        let has_moved = if amount > 0 {
            amount != new_amount
        } else {
            old.rearrangements != new.rearrangements
        };
        let [before, after, spliced] =
            ends.map(|world| world.counts.get(&id).copied().unwrap_or(0));
        let is_shared = before > 0 && after > 0 && (wording == new_wording || !has_moved);
        is_shared
            && if loops == new_loops {
                spliced != before
            } else {
                spliced == 0
            }
    };
    old.facts.iter().find(is_misdone).map(|fact| fact.0)
}
