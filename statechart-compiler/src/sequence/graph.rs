//! A body's control flow, as far as it concerns waits and `finally!`s. All other Rust stays tokens.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Lifetime;

use std::collections::BTreeSet;

use super::inert::Tag;
use super::label;
use super::stored::WaitSummary;
use crate::sorted::SortedMap;

/// Entries are numbered in source order, so leaving a scope handles them in descending order.
pub(super) type EntryId = usize;
pub(super) type BlockId = usize;
pub(super) type PointId = usize;
pub(super) type ThreadId = usize;
pub(super) type Locals = BTreeSet<EntryId>;

/// The thread of the body itself. Each branch of an `all!` or a `race!` is another.
pub(super) const ROOT: ThreadId = 0;

#[derive(Default)]
pub(super) struct Graph {
    pub entries: Vec<Entry>,
    pub blocks: Vec<Block>,
    pub points: Vec<Point>,
    pub threads: Vec<Thread>,
    /// Every wait, in source order.
    pub waits: Vec<WaitSummary>,
    /// Where in `waits` some were left out as never reached, and how many.
    #[cfg(feature = "serde")]
    pub unreached_waits: Vec<(usize, usize)>,
    /// The items of the outermost block, which are printed once around all of it.
    pub items: TokenStream,
    /// The heads of the `loop`s and `while`s that hold a `run!`, whose rounds each update counts.
    pub counted_loops: BTreeSet<PointId>,
    /// The locals that some code may consume, in part or by a method.
    pub consumable: Locals,
    pub tags: Vec<Tag>,
}

impl Graph {
    pub fn local(&self, id: EntryId) -> Option<&Local> {
        match &self.entries[id] {
            Entry::Local(local) => Some(local),
            _ => None,
        }
    }

    /// Whether `id` is a local that passes `test`.
    pub fn is_local(&self, id: EntryId, test: fn(&Local) -> bool) -> bool {
        self.local(id).is_some_and(test)
    }

    pub fn reprinted(&self, id: EntryId) -> Option<&Reprinted> {
        match &self.entries[id] {
            Entry::Reprinted(reprinted) => Some(reprinted),
            _ => None,
        }
    }

    /// The first entry that `jump` takes out of scope in `thread`.
    pub fn floor(&self, thread: ThreadId, jump: Jump) -> EntryId {
        let floor = self.threads[thread].floor;
        match jump {
            Jump::To(point) => self.points[point].floor.max(floor),
            _ => floor,
        }
    }

    /// The locals that the `finally!`s pending in `scope` name.
    pub fn pending(&self, scope: Option<EntryId>) -> Locals {
        let reprinted = scope.and_then(|id| self.reprinted(id));
        reprinted.map_or_else(Locals::new, |reprinted| reprinted.pending.clone())
    }

    /// The wait whose progress is checked at `point`.
    pub fn wait_at(&self, point: PointId) -> Option<&Wait> {
        let Resume::Wait(block, index) = self.points[point].resume else {
            return None;
        };
        self.wait_in(block, index)
    }

    /// Statement `index` of `block`, if that is a wait.
    pub fn wait_in(&self, block: BlockId, index: usize) -> Option<&Wait> {
        match &self.blocks[block].statements[index] {
            Statement::Wait(wait) => Some(wait),
            _ => None,
        }
    }

    /// The places where `thread` can rest between updates, in source order, its start aside.
    pub fn stops(&self, thread: ThreadId) -> impl Iterator<Item = PointId> {
        let points = self.threads[thread].points.iter().copied();
        points.filter(|&point| self.points[point].role == Role::Stop)
    }
}

/// Something that is in scope from where it stands to the end of its block.
pub(super) enum Entry {
    Local(Local),
    Reprinted(Reprinted),
}

#[derive(Clone)]
pub(super) struct Local {
    pub name: Ident,
    pub mutable: bool,
    pub ty: Option<TokenStream>,
    /// Bound by a pattern other than a plain name.
    pub in_pattern: bool,
    /// Declared without a value.
    pub has_late_value: bool,
    /// Kept though nothing names it: its name starts with `_`, and a wait follows in its scope.
    pub is_always_kept: bool,
    /// The `#[cfg]`s on its declaration.
    pub conditions: TokenStream,
    /// The local that its name means if that `#[cfg]` removes it.
    pub alternative: Option<EntryId>,
    /// A `_name` that is declared without a value, and then only assigned. It may have none at a
    /// wait, so it is an `Option` in the code, as it is in its field.
    pub is_optional: bool,
    /// It counts through a range in a `for`, and so is inert.
    pub is_counter: bool,
    /// How many locals of its name are in the blocks around it or in earlier branches. Saves tell them apart by that.
    pub namesakes: u32,
    /// The tag of its type, if it is dropped before the end of its scope.
    pub tag: Option<Ident>,
}

impl Local {
    pub fn new(name: Ident, mutable: bool) -> Self {
        Self {
            name,
            mutable,
            ty: None,
            in_pattern: false,
            has_late_value: false,
            is_always_kept: false,
            conditions: TokenStream::new(),
            alternative: None,
            is_optional: false,
            is_counter: false,
            namesakes: 0,
            tag: None,
        }
    }
}

/// An entry that holds no value, and so is printed again wherever the body resumes.
pub(super) struct Reprinted {
    pub kind: ReprintedKind,
    /// The reprinted entry before it in scope.
    pub outer: Option<EntryId>,
    /// The locals named by this `finally!` and the ones before it in scope.
    pub pending: Locals,
}

impl Reprinted {
    pub const fn finally(&self) -> Option<&Code> {
        match &self.kind {
            ReprintedKind::Finally(code) => Some(code),
            ReprintedKind::Items(_) => None,
        }
    }
}

pub(super) enum ReprintedKind {
    Finally(Code),
    Items(TokenStream),
}

/// Rust without a wait. Its jumps to the outside are already `break`s to [`Jump::label`].
#[derive(Default)]
pub(super) struct Code {
    pub tokens: TokenStream,
    pub uses: Locals,
    /// The locals, declared without a value, that get one here.
    pub assigns: Locals,
    /// Locals that every path through it passes on by value, and leaves without one.
    pub moves: Locals,
    /// Locals that it passes on so plainly that no wait keeps them for their `_`. Saves depend on
    /// this set, so in a stored body it cannot grow to all of `moves`.
    pub plain_moves: Locals,
    /// Locals that it may give a new value, also after they were moved.
    pub writes: Locals,
    /// It has a `break` in a macro's arguments, left for whichever loop is nearest once expanded.
    pub macro_break: Option<MacroBreak>,
    /// Each with the `moves` before it.
    pub jumps: SortedMap<Jump, Locals>,
    pub diverges: bool,
}

/// What follows if no loop of the macro's own takes the `break`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MacroBreak {
    /// It never runs, and is there for rustc to check.
    Unreached,
    Takes(Jump),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Jump {
    To(PointId),
    /// The end of a branch.
    End,
    Return,
    /// A `goto!` or a failed `?`.
    Abort,
    Cancel,
}

impl Jump {
    pub fn label(self) -> Lifetime {
        match self {
            Self::To(point) => label(&format!("to_{point}")),
            Self::End => label("end"),
            Self::Return => label("finish"),
            Self::Abort => label("abort"),
            Self::Cancel => label("cancel"),
        }
    }
}

#[derive(Default)]
pub(super) struct Block {
    /// A statement that ties the tags of what its arm's pattern leaves unbound.
    pub ties: TokenStream,
    pub statements: Vec<Statement>,
    /// Where its end leads, if that can be reached.
    pub end: Option<Jump>,
    /// The innermost reprinted entry at its end.
    pub scope: Option<EntryId>,
}

pub(super) enum Statement {
    /// With the locals that it declares.
    Plain(Code, Vec<EntryId>),
    Reprinted(EntryId),
    Choice(Choice),
    Loop {
        head: PointId,
        body: BlockId,
        after: PointId,
    },
    Wait(Box<Wait>),
}

/// An `if` chain, a `match` or a bare block.
pub(super) struct Choice {
    /// `match` and its operand.
    pub scrutinee: Option<Code>,
    pub arms: Vec<Arm>,
    /// `None` at the end of a block, where the arms lead straight to the block's own end.
    pub after: Option<PointId>,
}

#[derive(Default)]
pub(super) struct Arm {
    /// What stands before the braces: `else if ..` or `pattern =>`.
    pub head: Code,
    pub binds: Vec<EntryId>,
    pub body: BlockId,
}

pub(super) struct Wait {
    pub kind: WaitKind,
    /// Its place in [`Graph::waits`].
    pub index: usize,
    /// For generated code, located at the name of the macro.
    pub span: Span,
    /// Evaluated once, on arrival: the amount, or the sequence to run.
    pub setup: Code,
    /// Evaluated on each update: the condition, the body, or the arguments of an inner `update`.
    pub poll: Code,
    pub stop: PointId,
    /// The statement after it.
    pub next: PointId,
}

pub(super) enum WaitKind {
    Frames,
    Time,
    Until,
    /// Its tests are the statements after it, each of which jumps back to its stop if it fails.
    UntilLet,
    Step,
    Over,
    Run(Run),
    Fork {
        race: bool,
        branches: Vec<ThreadId>,
    },
}

pub(super) struct Run {
    /// The hidden local that holds the inner sequence, unless that is updated in place.
    pub holder: Option<EntryId>,
    /// Where the inner sequence is between updates.
    pub place: SequencePlace,
    /// The local of the update that takes the result to the next statement, if that wants it.
    pub result: Option<Ident>,
    /// Those of [`Graph::counted_loops`] that are around it.
    pub loops: Vec<PointId>,
}

pub(super) enum SequencePlace {
    /// The holder, or the local that `run!` names.
    Kept(EntryId),
    /// A capture, or state data.
    Outside(Ident),
}

/// A place that control can go to.
pub(super) struct Point {
    pub thread: ThreadId,
    pub role: Role,
    pub resume: Resume,
    /// Entries from this one on are out of scope here.
    pub floor: EntryId,
    /// The innermost reprinted entry in scope.
    pub scope: Option<EntryId>,
    /// The locals that are in their fields on arrival: those named later on, and at a join those
    /// that would otherwise be dropped early.
    pub live: Locals,
    /// Every local in scope, for an editor to complete. Empty for rustc.
    pub offered: Locals,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// No wait leads here, so it stays in the code around it, where locals may still borrow.
    Inline,
    Start,
    /// The thread can rest here between updates.
    Stop,
    /// Reached within an update, from a wait and perhaps from elsewhere.
    Join,
}

#[derive(Clone, Copy)]
pub(super) enum Resume {
    /// Run a block from this statement on.
    Block(BlockId, usize),
    /// Check the wait that is this statement.
    Wait(BlockId, usize),
    /// Go on with a jump that came out of a branch.
    Jump(Jump),
}

/// The body, or a branch of an `all!` or a `race!`. Each has a position of its own.
#[derive(Default)]
pub(super) struct Thread {
    pub body: BlockId,
    /// It is a branch of a `race!`.
    pub races: bool,
    /// Entries before this one belong to the threads around it.
    pub floor: EntryId,
    /// In source order, the start first.
    pub points: Vec<PointId>,
    /// Where the thread around it takes over each jump out of this one.
    pub escapes: SortedMap<Jump, PointId>,
    /// The outer locals that it names, that it gives their value, and that its `finally!`s name.
    pub uses: Locals,
    pub assigns: Locals,
    pub finally_uses: Locals,
    /// The outer locals that it must hand back at a wait, at a jump out of it, and at its end.
    pub live_at_wait: Locals,
    pub live_at_escape: Locals,
    pub live_at_end: Locals,
}
