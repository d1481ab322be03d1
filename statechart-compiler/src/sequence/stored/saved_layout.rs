//! What a save knows of a `run` or a named sequence.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Stmt;
use syn::ext::IdentExt;

use super::shape;
use crate::errors::Errors;
use crate::saving::{self, FIRST_NAMED_HASH};
use crate::sequence::build::Outline;
use crate::sequence::emit::{Emitter, Register};
use crate::sequence::graph::{EntryId, Locals, PointId, ROOT, Resume, ThreadId, WaitKind};

/// What the lowering has found out for saves.
#[derive(Default)]
pub(crate) struct Layout {
    /// What formats 1 and 2 have in place of an outline.
    pub old_shape: String,
    pub(super) threads: Vec<Thread>,
    pub(super) locals: Vec<Local>,
    /// The index of each wait, and the letter for its kind.
    kinds: Vec<(usize, char)>,
    /// Where in the list of waits some were left out as never reached, and how many.
    unreached: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct Thread {
    /// For each position from 1 on, its wait and whether that is a `step!` that is done.
    stops: Vec<(usize, bool)>,
    /// For a branch: the thread around it, its position there, its wait, and its place among the branches.
    fork: Option<[usize; 4]>,
    /// Each field of the runtime's `Thread` that it stores, and the struct's field for it.
    pub registers: Vec<(Register, Ident)>,
}

pub(super) struct Local {
    pub field: Ident,
    pub ty: TokenStream,
    /// Its name in the source, or for a counter of a `for` the part after the number.
    name: String,
    is_counter: bool,
    namesakes: u32,
    pub is_sequence: bool,
    is_guard: bool,
    /// The body's positions at which it may have a value.
    positions: Vec<usize>,
}

impl Layout {
    pub(super) fn new(emitter: &Emitter) -> Self {
        let graph = emitter.graph;
        let mut threads = Vec::from_iter(graph.threads.iter().map(|_| Thread::default()));
        let (mut kinds, mut holders) = (Vec::new(), Locals::new());
        for id in 0..threads.len() {
            threads[id].registers = emitter.fields.registers_of(id).collect();
            for (position, stop) in (1..).zip(graph.stops(id)) {
                let (wait, is_done) = match graph.points[stop].resume {
                    Resume::Block(block, after) => (graph.wait_in(block, after - 1), true),
                    _ => (graph.wait_at(stop), false),
                };
                let Some(wait) = wait else { continue };
                threads[id].stops.push((wait.index, is_done));
                kinds.push((
                    wait.index,
                    match &wait.kind {
                        WaitKind::Frames => 'F',
                        WaitKind::Time => 'T',
                        WaitKind::Until | WaitKind::UntilLet => 'U',
                        WaitKind::Step => 'S',
                        WaitKind::Over => 'O',
                        WaitKind::Run(run) => {
                            holders.extend(run.holder);
                            'R'
                        }
                        WaitKind::Fork { race, branches } => {
                            for (place, &branch) in branches.iter().enumerate() {
                                threads[branch].fork = Some([id, position, wait.index, place]);
                            }
                            if *race { 'X' } else { 'A' }
                        }
                    },
                ));
            }
        }
        let points = Vec::from_iter(
            [graph.threads[ROOT].points[0]]
                .into_iter()
                .chain(graph.stops(ROOT)),
        );
        let held = Vec::from_iter(points.iter().map(|&point| held_at(emitter, point)));
        let local = |(id, field): (EntryId, &Ident)| {
            let local = graph.local(id)?;
            let name = local.name.unraw().to_string();
            let part = name
                .strip_prefix("for_")
                .and_then(|it| it.split_once('_'))
                .filter(|_| local.is_counter);
            Some(Local {
                field: field.clone(),
                ty: local.ty.clone()?,
                is_counter: part.is_some(),
                namesakes: local.namesakes,
                name: part.map_or(name.clone(), |(_, part)| format!("for {part}")),
                is_sequence: holders.contains(&id),
                is_guard: local.is_always_kept
                    && !local.is_optional
                    && points
                        .iter()
                        .any(|&it| emitter.maybe_stored[it].contains(&id)),
                positions: (0..held.len())
                    .filter(|&position| held[position].contains(&id))
                    .collect(),
            })
        };
        Self {
            old_shape: shape::of(
                graph,
                emitter.form.parameters.len(),
                &emitter.fields.kept().collect(),
            ),
            locals: emitter.fields.kept().filter_map(local).collect(),
            threads,
            kinds,
            unreached: graph.unreached_waits.clone(),
        }
    }

    /// The runtime's `RunSchema`, for the body as it is `written`.
    pub(super) fn schema(&self, written: &[Stmt], errors: &mut Errors) -> TokenStream {
        let mut outline = Outline::of(written, errors);
        saving::check_distinct(
            outline.waits.iter().flat_map(|wait| &wait.names),
            "wait",
            errors,
        );
        for &(at, count) in &self.unreached {
            let end = outline.waits.len().min(at + count);
            outline.waits.drain(at.min(end)..end);
        }
        self.kinds
            .iter()
            .for_each(|&(wait, kind)| outline.set_kind(wait, kind));
        let threads = self.threads.iter().map(|Thread { stops, fork, .. }| {
            let marks = stops.iter().filter_map(|&(wait, is_done)| Some(2 * outline.waits.get(wait)?.number + u32::from(is_done)));
            let end = fork.and_then(|[_, _, wait, place]| Some(2 * outline.waits.get(wait)?.branch_ends.get(place)?)).unwrap_or(1);
            let [parent, position, ..] = fork.unwrap_or_default();
            quote!(__snapshot::ThreadSchema { marks: &[#(#marks,)* #end], parent: (#parent, #position) })
        });
        let in_branches = self.threads[ROOT + 1..]
            .iter()
            .flat_map(|it| &it.stops)
            .filter(|(_, is_done)| !is_done);
        for name in in_branches.filter_map(|&(wait, _)| outline.waits.get(wait)?.names.first()) {
            errors.at(
                name.span(),
                "an `all!` or a `race!` is one wait in a save; put the name on the outermost one",
            );
        }
        let own = self.threads[ROOT]
            .stops
            .iter()
            .filter(|(_, is_done)| !is_done)
            .filter_map(|&(wait, _)| outline.waits.get(wait));
        let names = own
            .flat_map(|wait| wait.names.iter().map(|name| (name, wait.number)))
            .map(|(name, number)| quote!((#name, #number)));
        let (text, old_shape, locals) = (outline.text(), &self.old_shape, self.local_schemas());
        quote!(__snapshot::RunSchema { outline: #text, old_shape: #old_shape, threads: &[#(#threads),*], locals: &[#(#locals),*], names: &[#(#names),*] })
    }

    /// Locals of one name that can have values at once, or be in scope at once, are numbered. So a `for`'s counters go by depth.
    fn local_schemas(&self) -> Vec<TokenStream> {
        let mut numbers: Vec<u32> = Vec::new();
        let schema = |(index, local): (usize, &Local)| {
            let is_rival = |other: &Local| {
                other.name == local.name
                    && other
                        .positions
                        .iter()
                        .any(|it| local.positions.binary_search(it).is_ok())
            };
            let number = 1
                + (0..index)
                    .filter(|&it| is_rival(&self.locals[it]))
                    .map(|it| numbers[it])
                    .fold(local.namesakes, u32::max);
            numbers.push(number);
            let name = if number == 1 && !local.is_counter {
                local.name.clone()
            } else {
                format!("{} #{number}", local.name)
            };
            let part = ["for next", "for left", "for last"]
                .iter()
                .position(|it| *it == local.name);
            let small = part
                .map(|part| 4 * number + part as u32)
                .filter(|&it| it < FIRST_NAMED_HASH);
            let hash = small.unwrap_or_else(|| saving::name_hash(&name));
            let ranges = local
                .positions
                .chunk_by(|one, next| one + 1 == *next)
                .map(|run| [run[0], run[run.len() - 1]]);
            let ranges = ranges.map(|[first, last]| quote!((#first, #last)));
            let (old_key, is_guard) = (local.field.unraw().to_string(), local.is_guard);
            quote!(__snapshot::LocalSchema { names: &[(#name, #hash)], old_key: #old_key, positions: &[#(#ranges),*], is_guard: #is_guard })
        };
        self.locals.iter().enumerate().map(schema).collect()
    }
}

/// The locals that may have a value while a thread rests at `point`, those of its branches included.
fn held_at(emitter: &Emitter, point: PointId) -> Locals {
    let graph = emitter.graph;
    let mut held = emitter.maybe_stored[point].clone();
    match graph.wait_at(point).map(|wait| &wait.kind) {
        Some(WaitKind::Run(run)) => held.extend(run.holder),
        Some(WaitKind::Fork { branches, .. }) => branches.iter().for_each(|&branch: &ThreadId| {
            held.extend(
                graph.threads[branch]
                    .live_at_end
                    .union(&graph.threads[branch].assigns),
            );
            held.extend(graph.stops(branch).flat_map(|stop| held_at(emitter, stop)));
        }),
        _ => {}
    }
    held
}
