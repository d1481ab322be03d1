//! Entering and exiting one state, and the walks over many that are only known at run time.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::blocks::{Frame, argument_locals};
use super::names::{Signature, numbered, plain};
use super::scope::{Access, local};
use super::storage::stored_time;
use super::{Emitter, only_if};
use crate::machine::chart::{Destination, Entry, ROOT, StateId, Trigger};
use crate::machine::plan::{LAYER_CELL, Op, argument_list};

/// Where no more states than this have anything to do on exit, asking each is less code than a walk.
const TESTED_EXITS: usize = 3;

impl Emitter<'_> {
    pub(super) fn lifecycle(&self) -> TokenStream {
        let (chart, plan) = (self.chart, self.plan);
        let mut functions = Vec::new();
        for state in chart.state_ids() {
            if plan.states[state].has_entry && self.has_entry_upkeep(state) {
                let types = chart.states[state]
                    .parameters()
                    .map(|parameter| &parameter.ty);
                let locals = (0..).map(|index| numbered("__argument", index));
                let more = locals
                    .zip(types)
                    .map(|(local, ty)| quote!(#local: #ty,))
                    .collect();
                functions.push(self.plumbing(
                    &self.entry_function(state),
                    &self.hook,
                    more,
                    quote!(),
                    self.entry(state),
                ));
            }
            if self.has_exit_upkeep(state) {
                functions.push(self.procedure(&self.exit_function(state), self.exit(state)));
            }
            if !chart.is_leaf(state) {
                let arguments = self.function("initial_arguments", state);
                let body = self.enter_with(
                    &arguments,
                    &chart.default_entries(state),
                    chart.states[state].initial.as_ref(),
                );
                functions.push(self.procedure(&self.function("default", state), body));
            }
        }
        functions.extend((0..chart.histories.len()).map(|history| self.restore(history)));
        functions.extend([
            self.exit_below(),
            self.descend(),
            self.stop(),
            only_if(plan.layers.is_some(), || self.stack()),
        ]);
        quote!(#(#functions)*)
    }

    /// A function that takes the context and gives nothing.
    pub(super) fn procedure(&self, name: &Ident, body: TokenStream) -> TokenStream {
        self.plumbing(name, &self.hook, quote!(), quote!(), body)
    }

    fn call(&self, function: &Ident) -> TokenStream {
        let call = self.hook.call(function, quote!());
        quote!(#call;)
    }

    /// Whether entering `state` is more than its `enter` block.
    fn has_entry_upkeep(&self, state: StateId) -> bool {
        let plan = &self.plan.states[state];
        self.plan.storage.records.contains_key(&state)
            || plan.is_watched
            || plan.keeps_previous
            || plan.keeps_back
            || self.chart.is_end(state)
            || !self.plan.done_chain(self.chart, state).is_empty()
    }

    fn has_exit_upkeep(&self, state: StateId) -> bool {
        let plan = &self.plan.states[state];
        self.run_of(state).is_some()
            || !self.chart.states[state].histories.is_empty()
            || plan.is_watched
            || plan.hears_done
    }

    fn run_of(&self, state: StateId) -> Option<usize> {
        self.plan.storage.records.get(&state)?.run
    }

    pub(super) fn entry_function(&self, state: StateId) -> Ident {
        if self.has_entry_upkeep(state) {
            self.function("enter", state)
        } else {
            self.block_name("enter", state)
        }
    }

    pub(super) fn exit_function(&self, state: StateId) -> Ident {
        if self.has_exit_upkeep(state) {
            self.function("exit", state)
        } else {
            self.block_name("exit", state)
        }
    }

    fn entry(&self, state: StateId) -> TokenStream {
        let plan = &self.plan.states[state];
        let [flag, previous, back] =
            ["is_in", "previous", "back"].map(|field| numbered(field, state));
        let watch = only_if(plan.is_watched, || quote!(__core.top.#flag = true;));
        let previous = only_if(
            plan.keeps_previous,
            || quote!(__core.top.#previous = __call.trail.previous();),
        );
        let back = only_if(
            plan.keeps_back,
            || quote!(__call.trail.note_back(#state, &mut __core.top.#back);),
        );
        let build = only_if(self.plan.storage.records.contains_key(&state), || {
            let call = self.hook.call(
                &self.function("build", state),
                argument_locals(self.chart.states[state].parameters().count()),
            );
            quote!(#call;)
        });
        let enter = self.enter_block_and_timers(state);
        let done =
            self.plan
                .done_chain(self.chart, state)
                .into_iter()
                .rfold(quote!(), |above, state| {
                    let queue = only_if(
                        self.plan.states[state].hears_done,
                        || quote!(__call.agenda.queue_done(#state);),
                    );
                    let is_done = self.leaves("is_done", state);
                    if self.chart.is_parallel(state) {
                        quote!(if #is_done { #queue #above })
                    } else {
                        quote!(#queue #above)
                    }
                });
        let finish = only_if(self.chart.is_end(state), || self.call(&plain("finish")));
        quote!(#watch #previous #back #build #enter #done #finish)
    }

    /// A computed timer sees what `enter` has done.
    fn enter_block_and_timers(&self, state: StateId) -> TokenStream {
        let block = self.chart.states[state]
            .enter
            .as_ref()
            .map(|_| self.call(&self.block_name("enter", state)));
        let amounts = self
            .plan
            .storage
            .records
            .get(&state)
            .into_iter()
            .flat_map(|record| &record.amounts)
            .map(|&rule| {
                let compute = self
                    .hook
                    .call(&self.rule_function("amount", rule), quote!());
                let compute = self.chart.rules[rule]
                    .time()
                    .map(|time| stored_time(time, compute));
                let (amount, timer) = (numbered("amount", rule), numbered("timer", rule));
                let is_periodic = matches!(self.chart.rules[rule].trigger, Trigger::Every(_));
                let bind = self.bind_own(
                    state,
                    [amount.clone()]
                        .into_iter()
                        .chain(is_periodic.then(|| timer.clone())),
                    Access::Write,
                );
                let (amount, timer) = (local(state, &amount), local(state, &timer));
                let restart = only_if(
                    is_periodic,
                    || quote!(*#timer = __rt::Every::new(__amount);),
                );
                quote!({ let __amount = #compute; #bind *#amount = __amount; #restart })
            });
        quote!(#block #(#amounts)*)
    }

    fn exit(&self, id: StateId) -> TokenStream {
        let (state, plan) = (&self.chart.states[id], &self.plan.states[id]);
        let cancel = self
            .run_of(id)
            .map(|run| self.call(&self.rule_function("cancel", run)));
        let block = state
            .exit
            .as_ref()
            .map(|_| self.call(&self.block_name("exit", id)));
        let histories = state.histories.iter().map(|&history| {
            let (field, recorded) = (numbered("history", history), self.recorded(history));
            quote!(__core.#field = #recorded;)
        });
        let flag = numbered("is_in", id);
        let watch = only_if(plan.is_watched, || quote!(__core.top.#flag = false;));
        let done = only_if(plan.hears_done, || quote!(__call.agenda.forget_done(#id);));
        quote!(#cancel #block #(#histories)* #watch #done)
    }

    /// Enters `entries`, first getting the destination's arguments from the function `arguments`.
    fn enter_with(
        &self,
        arguments: &Ident,
        entries: &[Entry],
        destination: Option<&Destination>,
    ) -> TokenStream {
        let count = argument_list(self.chart, destination).len();
        let (locals, call) = (argument_locals(count), self.hook.call(arguments, quote!()));
        let (evaluate, enter) = (
            only_if(count > 0, || quote!(let (#locals) = #call;)),
            self.enter(entries, destination),
        );
        quote!(#evaluate #enter)
    }

    fn restore(&self, id: usize) -> TokenStream {
        let history = &self.chart.histories[id];
        let (memory, parent) = (numbered("history", id), history.parent);
        let arguments = numbered("history_arguments", id);
        let fallback = self.enter_with(
            &arguments,
            &self.chart.history_fallback(id),
            history.default.as_ref(),
        );
        let descend = self
            .hook
            .call(&plain("descend"), quote!(#parent, &__memory.states()));
        let body = quote! {
            let __memory = __core.#memory;
            if __memory.is_empty() { #fallback } else { #descend; }
        };
        self.procedure(&numbered("restore", id), body)
    }

    fn exit_below(&self) -> TokenStream {
        let has_exit = |state: &StateId| *state != ROOT && self.plan.states[*state].has_exit;
        let exiting: Vec<_> = self.chart.state_ids().rev().filter(has_exit).collect();
        let exits = if exiting.len() <= TESTED_EXITS {
            let exits = exiting
                .iter()
                .map(|&state| self.call(&self.exit_function(state)));
            quote!(#(if __leaves.holds_below(__top, #exiting) { #exits })*)
        } else {
            let exit = self.call_state(|state| has_exit(&state).then(|| self.exit_function(state)));
            quote!(__leaves.innermost_first(__top, |__state| #exit);)
        };
        let (
            inline,
            Signature {
                lifetimes,
                parameters,
                ..
            },
        ) = (self.shared_inlining(), &self.hook);
        quote!(#inline fn exit_below #lifetimes(#parameters __top: usize) { let __leaves = __core.top.leaves; #exits })
    }

    /// Enters the states from below `__top` down to `__targets`, none of which has parameters.
    fn descend(&self) -> TokenStream {
        let (chart, plan) = (self.chart, self.plan);
        let enter = self.call_state(|state| {
            (state != ROOT && plan.states[state].has_entry && !chart.states[state].has_parameters())
                .then(|| self.entry_function(state))
        });
        let default = self.call_state(|state| {
            (state != ROOT && !chart.is_leaf(state)).then(|| self.function("default", state))
        });
        let body = quote! {
            __rt::descend::<__State>(__top, __targets, &mut |__step| match __step {
                __rt::Descent::Enter(__state) => {
                    if <__State as __rt::Shape>::is_leaf(__state) {
                        __core.top.leaves.place(__state);
                    }
                    #enter
                }
                __rt::Descent::Default(__state) => #default
            });
        };
        // Not inlined: it is the same for every history and `back`.
        let Signature {
            lifetimes,
            parameters,
            ..
        } = &self.hook;
        quote!(fn descend #lifetimes(#parameters __top: usize, __targets: &[usize]) { #body })
    }

    /// Enters the root, and then the state `__at`, or with 0 the initial one.
    pub(super) fn start_function(&self) -> TokenStream {
        let chart = self.chart;
        let (build, enter) = (self.build(ROOT), self.enter_block_and_timers(ROOT));
        let initial = chart.states[ROOT].initial.as_ref();
        let codes: Vec<_> = initial.into_iter().flat_map(Destination::values).collect();
        let (scope, arguments) = (
            self.scope(ROOT, &codes, Access::Write),
            self.evaluate_arguments(initial, Access::Write),
        );
        let locals = argument_locals(argument_list(chart, initial).len());
        let arguments = only_if(
            !locals.is_empty(),
            || quote!(let (#locals) = { #scope #arguments (#locals) };),
        );
        let entries = self.enter(&chart.default_entries(ROOT), initial);
        let descend = self.hook.call(&plain("descend"), quote!(0, &[__at]));
        let signature = self.signature(chart.header.new.as_deref().unwrap_or_default(), None);
        let frame = Frame {
            signature: &signature,
            more: quote!(__at: usize),
            uses_values: true,
            ..self.frame(plain("start"), ROOT, &[])
        };
        let body = quote! {
            __core.top.leaves.halt();
            { #build }
            #enter
            if __at == 0 {
                #arguments
                #entries
            } else {
                #descend;
            }
            __core.top.leaves.commit();
        };
        self.user_function(frame, body)
    }

    /// `finish` exits what is left once the top layer has ended, and `stop` ends that first.
    fn stop(&self) -> TokenStream {
        let covered = only_if(self.plan.layers.is_some(), || {
            let exit = self.call(&plain("exit_covered"));
            quote!(#exit __core.covered.0.clear();)
        });
        let (root, finish) = (self.exit(ROOT), self.call(&plain("finish")));
        let clear = self
            .plan
            .storage
            .cell_below
            .get(&ROOT)
            .map(|_| Op::Clear(LAYER_CELL));
        let top = self.ops([Op::ExitBelow(ROOT)].into_iter().chain(clear), &quote!());
        let stop = quote! {
            let __was_running = __core.top.leaves.is_running();
            __core.top.leaves.halt();
            if __was_running { #top #finish }
        };
        [
            self.procedure(&plain("finish"), quote!(#covered #root)),
            self.procedure(&plain("stop"), stop),
        ]
        .into_iter()
        .collect()
    }

    fn stack(&self) -> TokenStream {
        let (chart, plan, layer) = (self.chart, self.plan, &self.types.layer);
        let blocks = |what: &str, has_block: &dyn Fn(StateId) -> bool| {
            self.call_state(|state| {
                (state != ROOT && has_block(state)).then(|| self.block_name(what, state))
            })
        };
        let pause = blocks("pause", &|state| chart.states[state].pause.is_some());
        let resume = blocks("resume", &|state| chart.states[state].resume.is_some());
        let exit = self.ops([Op::ExitBelow(ROOT)], &quote!());
        let with_dones = |tokens: TokenStream| only_if(plan.dones > 0, || tokens);
        let set_aside = with_dones(quote!(__call.agenda.cover(&mut __core.top.waiting);));
        let take_up = with_dones(quote!(__call.agenda.uncover(&mut __core.top.waiting);));
        let discard = with_dones(quote!(__core.top.waiting.clear();));
        let floor = only_if(
            plan.deferred > 0,
            || quote!(__core.top.floor = __core.deferred.len() as u16;),
        );
        let functions = [
            (
                "pause",
                quote!(let __leaves = __core.top.leaves; __leaves.innermost_first(0, |__state| #pause);),
            ),
            (
                "resume",
                quote!(let __leaves = __core.top.leaves; for __state in __leaves.outermost_first() #resume),
            ),
            (
                "exit_covered",
                quote! {
                    __rt::Stack::visit_covered(__core, |__core| (&mut __core.covered, &mut __core.top), |__core| { #exit });
                },
            ),
            // Until the new layer has a leaf, it shows the old one as the last.
            (
                "cover",
                quote! {
                    #set_aside
                    let mut __fresh = <#layer>::EMPTY;
                    __fresh.leaves.place_first(__core.top.leaves.leaf(0));
                    __core.covered.cover(&mut __core.top, __fresh);
                    #floor
                },
            ),
            (
                "uncover",
                quote!(__core.covered.uncover(&mut __core.top); #take_up),
            ),
            (
                "uncover_all",
                quote!(__core.covered.uncover_all(&mut __core.top); #discard),
            ),
        ];
        functions
            .into_iter()
            .map(|(name, body)| self.procedure(&plain(name), body))
            .collect()
    }
}
