//! The text that a save holds to tell whether the fields still mean the same. It is part of the
//! saved format, so the text of a given body may never change.

use std::fmt::Write;

use proc_macro2::Ident;

use crate::sequence::graph::{BlockId, EntryId, Graph, ROOT, ReprintedKind, Statement, WaitKind};
use crate::sorted::SortedMap;

/// The kept locals, with their fields' names.
type Kept<'a> = SortedMap<EntryId, &'a Ident>;

/// The first `parameters` entries are the parameters of a named sequence.
pub(super) fn of(graph: &Graph, parameters: usize, kept: &Kept) -> String {
    let mut shape = String::new();
    write_locals(0..parameters, kept, &mut shape);
    write_block(graph, graph.threads[ROOT].body, kept, &mut shape);
    shape
}

fn write_locals(locals: impl Iterator<Item = EntryId>, kept: &Kept, shape: &mut String) {
    for name in locals.filter_map(|id| kept.get(&id)) {
        let _ = write!(shape, "let {name};");
    }
}

/// Writes the waits, `finally!`s and kept locals of `block`, with the control flow around them.
fn write_block(graph: &Graph, block: BlockId, kept: &Kept, shape: &mut String) {
    let locals = |binds: &[EntryId], shape: &mut String| {
        write_locals(binds.iter().copied(), kept, shape);
    };
    let nested = |word: &str, binds: &[EntryId], block: BlockId, shape: &mut String| {
        let mut inner = String::new();
        locals(binds, &mut inner);
        write_block(graph, block, kept, &mut inner);
        if !inner.is_empty() {
            let _ = write!(shape, "{word}{{{inner}}}");
        }
    };
    for statement in &graph.blocks[block].statements {
        match statement {
            Statement::Plain(_, binds) => locals(binds, shape),
            Statement::Reprinted(id) => {
                if let Some(ReprintedKind::Finally(_)) = graph.reprinted(*id).map(|it| &it.kind) {
                    shape.push_str("finally;");
                }
            }
            Statement::Choice(choice) => {
                for arm in &choice.arms {
                    nested("arm", &arm.binds, arm.body, shape);
                }
                shape.push(';');
            }
            Statement::Loop { body, .. } => nested("loop", &[], *body, shape),
            Statement::Wait(wait) => {
                shape.push_str(match &wait.kind {
                    WaitKind::Frames => "frames",
                    WaitKind::Time => "time",
                    WaitKind::Until | WaitKind::UntilLet => "until",
                    WaitKind::Step => "step",
                    WaitKind::Over => "over",
                    WaitKind::Run(_) => "run",
                    WaitKind::Fork { race: true, .. } => "race",
                    WaitKind::Fork { race: false, .. } => "all",
                });
                if let WaitKind::Run(run) = &wait.kind
                    && let Some(name) = run.holder.and_then(|holder| kept.get(&holder))
                {
                    let _ = write!(shape, " {name}");
                }
                if let WaitKind::Fork { branches, .. } = &wait.kind {
                    for &branch in branches {
                        shape.push('(');
                        write_block(graph, graph.threads[branch].body, kept, shape);
                        shape.push(')');
                    }
                }
                shape.push(';');
            }
        }
    }
}
