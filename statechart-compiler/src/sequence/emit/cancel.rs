//! Cancellation: leaving every scope from wherever a thread stands.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::printed::Printed;
use super::{Emitter, Register, labels, thread_label};
use crate::sequence::graph::{Jump, Locals, PointId, ROOT, ThreadId, WaitKind};
use crate::sorted::SortedMap;

impl Emitter<'_> {
    /// Statements that end the sequence and run its pending `finally!`s.
    pub fn cancel(&mut self) -> TokenStream {
        labels::rename_nested(self.cancel_thread(ROOT))
    }

    /// The last branch goes first, as its clean-up stands latest.
    pub(super) fn cancel_branches(&mut self, branches: &[ThreadId]) -> TokenStream {
        let latest_first = branches.iter().rev();
        latest_first.map(|&it| self.cancel_thread(it)).collect()
    }

    fn cancel_thread(&mut self, thread: ThreadId) -> TokenStream {
        let graph = self.graph;
        let outer = std::mem::replace(&mut self.thread, thread);
        let mut arms = TokenStream::new();
        // Plain waits with the same pending clean-up share an arm.
        let mut plain: SortedMap<_, Vec<PointId>> = SortedMap::new();
        let start = (thread == ROOT).then_some(graph.threads[ROOT].points[0]);
        for stop in start.into_iter().chain(graph.stops(thread)) {
            match graph.wait_at(stop).map(|wait| (wait, &wait.kind)) {
                Some((_, WaitKind::Fork { branches, .. })) => {
                    let branches = self.cancel_branches(branches);
                    arms.extend(self.cancel_arm(&[stop], &branches, Printed::default()));
                }
                Some((wait, WaitKind::Run(run))) => {
                    let mut inner = self.code(&wait.poll);
                    let arguments = &inner.tokens;
                    let support = &self.support;
                    inner.tokens = match run.holder.map(|holder| self.fields.field(holder)) {
                        Some(field) => {
                            quote_spanned!(wait.span=> #support::cancel(&mut #support::take(&mut #field), #arguments);)
                        }
                        None => quote_spanned!(wait.span=> #support::cancel(#arguments);),
                    };
                    // The default context is the closure's, though a kept local may have its name.
                    let is_context = syn::parse2::<syn::Ident>(wait.poll.tokens.clone()).is_ok();
                    arms.extend(if is_context && inner.named.is_empty() {
                        self.cancel_arm(&[stop], &inner.tokens, Printed::default())
                    } else {
                        self.cancel_arm(&[stop], &TokenStream::new(), inner)
                    });
                }
                _ => plain
                    .get_or_insert(graph.points[stop].scope, Vec::new)
                    .push(stop),
            }
        }
        for (_, stops) in plain {
            arms.extend(self.cancel_arm(&stops, &TokenStream::new(), Printed::default()));
        }
        self.thread = outer;
        let position = self.fields.register(thread, Register::Position);
        let ended = self.fields.ended(thread);
        let leave = thread_label(thread);
        quote!(#leave: { match ::core::mem::replace(&mut #position, #ended) { #arms _ => {} } })
    }

    /// The arm for `stops`: `before`, with every local still in its field, then `printed`.
    fn cancel_arm(
        &mut self,
        stops: &[PointId],
        before: &TokenStream,
        mut printed: Printed,
    ) -> TokenStream {
        // The last has the most entries below it. Those of the others' blocks are only dropped.
        let Some(&last) = stops.last() else {
            return TokenStream::new();
        };
        let held = stops.iter().flat_map(|&stop| &self.maybe_stored[stop]);
        let held: Locals = held.copied().collect();
        let own = std::mem::replace(&mut self.maybe_stored[last], held);
        self.begin_arm(last);
        printed.append(self.jump(Jump::Cancel));
        let body = self.whole_arm(printed);
        self.maybe_stored[last] = own;
        let numbers = stops.iter().map(|&stop| self.number(stop));
        quote!(#(#numbers)|* => { #before #body })
    }
}
