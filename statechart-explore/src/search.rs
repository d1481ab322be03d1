//! The search, breadth first.
//!
//! A hash only picks the worlds to compare. To save memory, an old world is kept only at every few
//! depths, and any other is made again from its parent.

use std::hash::{BuildHasher, Hash};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use hashbrown::{DefaultHashBuilder, HashTable};
use indexmap::{IndexMap, IndexSet};

use crate::clocks::{Seen, Target, target};
use crate::host::{Host, Stop, catch};
use crate::timing::Edge;
use crate::zone::Zone;
use crate::{Explorer, Failure, Proof, Time};

const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const KEPT_DEPTHS: usize = 4;
/// How many zones of a world are asked whether they include a new one. Others are found only if equal.
const COMPARED_ZONES: usize = 256;
/// How many ways to a target are kept, since a zone may hold times that no run has.
const WAYS: usize = 16;

/// A node, and an edge that leaves it.
pub type Way = [u32; 2];
pub const START: Way = [0, u32::MAX];

type Targets = IndexMap<Target, Vec<Way>, DefaultHashBuilder>;

fn note(targets: &mut Targets, target: Target, way: Way) {
    let ways = targets.entry(target).or_default();
    ways.extend((ways.len() < WAYS).then_some(way));
}

pub struct Node<W> {
    pub way: Way,
    pub zone: u32,
    pub is_expanded: bool,
    hash: u32,
    world: Option<Box<W>>,
}

pub struct Search<'e, W> {
    pub host: Host<'e, W>,
    /// Whether the timers hold markers. Otherwise there is one zone, of size zero.
    pub is_timed: bool,
    pub nodes: Vec<Node<W>>,
    pub edges: IndexSet<Edge, DefaultHashBuilder>,
    pub zones: IndexSet<Zone, DefaultHashBuilder>,
    /// If there are goals: each node that an edge leads to, and that way.
    pub arrivals: Vec<(u32, Way)>,
    /// For each goal, the nodes that meet it.
    pub goals: Vec<Vec<u32>>,
    pub targets: Targets,
    table: HashTable<u32>,
}

/// The table reads both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl<W: Clone + Eq + Hash> Explorer<'_, W> {
    /// Visits every state that the world can come to. A counterexample is a shortest one.
    pub fn run(&self) -> Result<Proof<W>, Failure> {
        let mut search = Search {
            host: Host::new(self),
            is_timed: self.time == Time::Any && !self.machines.is_empty(),
            nodes: Vec::new(),
            edges: IndexSet::default(),
            zones: IndexSet::default(),
            arrivals: Vec::new(),
            goals: vec![Vec::new(); self.goals.len()],
            targets: IndexMap::default(),
            table: HashTable::new(),
        };
        search.begin().map_err(|it| search.host.failure(it, &[]))?;
        search.expand_all()?;
        search.check_goals()?;
        search.proof()
    }

    /// As [`run`](Self::run), but panics with the [`Failure`].
    #[track_caller]
    pub fn prove(&self) -> Proof<W> {
        self.run().expect("no proof")
    }
}

impl<W: Clone + Eq + Hash> Search<'_, W> {
    fn begin(&mut self) -> Result<(), Stop> {
        let mut world = self.host.play(&[], |_, _, _, _| {})?;
        let zone = Zone::everything(1).image(&self.tidy(&mut world, 0)?);
        self.zones.insert(zone);
        self.arrive(world, START, 0).map(drop)
    }

    fn expand_all(&mut self) -> Result<(), Failure> {
        let (fixed, mut reported) = (self.fixed_edges(), Instant::now());
        self.edges.extend(fixed.iter().cloned());
        let (mut depth, mut before, mut level) = (0, 0..0, 0..1);
        while !level.is_empty() {
            for node in level.clone().map(|node| node as u32) {
                if self.is_timed {
                    self.expand_timed(node, &fixed)?;
                }
                for (number, edge) in (0..).zip(if self.is_timed { &[][..] } else { &fixed }) {
                    let mut world = self.world(node);
                    let taken = self.take(&mut world, edge, 0);
                    let arrived = taken.and_then(|_| self.arrive(world, [node, number], 0));
                    arrived.map_err(|stop| self.fail(stop, node, edge))?;
                }
                let states = self.nodes.len();
                if states > self.host.explorer.max_states {
                    return Err(Failure::Inconclusive(self.explain_limit(depth)));
                } else if node % 64 == 0 && reported.elapsed() > PROGRESS_EVERY {
                    let text = format!("{states} states found, {node} visited, {depth} steps deep");
                    // Unlike `eprintln!`, this is shown while a test runs.
                    let _ = writeln!(io::stderr(), "exploring: {text}");
                    reported = Instant::now();
                }
            }
            if depth % KEPT_DEPTHS != 1 {
                self.nodes[before].iter_mut().for_each(|it| it.world = None);
            }
            (depth, before, level) = (depth + 1, level.clone(), level.end..self.nodes.len());
        }
        Ok(())
    }

    pub fn zone(&self, node: u32) -> &Zone {
        &self.zones[self.nodes[node as usize].zone as usize]
    }

    pub fn world(&mut self, node: u32) -> W {
        let Node { way, world, .. } = &self.nodes[node as usize];
        let [parent, edge] = *way;
        world.as_deref().cloned().unwrap_or_else(|| {
            let (mut world, edge) = (self.world(parent), self.edges[edge as usize].clone());
            // It went well the first time.
            let _ = self.take(&mut world, &edge, 0);
            world
        })
    }

    /// Notes what the last step has done, and gives the node that covers its world, which may be new.
    pub fn arrive(&mut self, mut world: W, way: Way, zone: u32) -> Result<u32, Stop> {
        (self.host.fired()).for_each(|it| note(&mut self.targets, target(it.0, it.1), way));
        let (new, goals) = (self.nodes.len() as u32, &self.host.explorer.goals);
        let found = self.find(&world, zone);
        if !goals.is_empty() && way != START {
            self.arrivals.push((found.unwrap_or(new), way));
        }
        if let Err(hash) = found {
            self.host.visit(&mut world, |seen| {
                if let Seen::Place(place) = seen {
                    note(&mut self.targets, place, way);
                }
            });
            for ((name, holds), nodes) in goals.iter().zip(&mut self.goals) {
                let panicked = |_| Stop::Unsure(format!("the closure of \"{name}\" panics"));
                nodes.extend(catch(|| holds(&world)).map_err(panicked)?.then_some(new));
            }
            let rehash = |&node: &u32| widened(self.nodes[node as usize].hash);
            self.table.insert_unique(widened(hash), new, rehash);
            self.nodes.push(Node {
                way,
                zone,
                is_expanded: false,
                hash,
                world: Some(Box::new(world)),
            });
        }
        Ok(found.unwrap_or(new))
    }

    /// The node that has `world` at all times of `zone`, or else the hash for a new one.
    fn find(&mut self, world: &W, zone: u32) -> Result<u32, u32> {
        let mut hash = self.zones.hasher().hash_one(world) as u32;
        for is_last in [!self.is_timed, true] {
            let (mut alike, mut dropped) = (0, Vec::new());
            for &index in self.table.iter_hash(widened(hash)) {
                let node = &self.nodes[index as usize];
                alike += usize::from(node.hash == hash);
                let covers = || self.zone(index).includes(&self.zones[zone as usize]);
                if node.hash == hash && (node.zone == zone || covers()) {
                    match &node.world {
                        Some(known) if **known == *world => return Ok(index),
                        known => dropped.extend(known.is_none().then_some(index)),
                    }
                }
            }
            if let Some(index) = dropped.into_iter().find(|&it| self.world(it) == *world) {
                return Ok(index);
            } else if is_last || alike < COMPARED_ZONES {
                break;
            }
            hash ^= zone;
        }
        Err(hash)
    }
}
