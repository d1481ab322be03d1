//! Syntax to chart: numbers the states, then resolves every name.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::ext::IdentExt;

use super::place::Place;
use super::{
    Among, Attributes, Chart, Datum, Header, History, Hook, Node, Parameter, ROOT, Reference,
    State, StateId, StateKind, Trigger, bindings,
};
use crate::errors::Errors;
use crate::machine::conditional::{Configuration, Part};
use crate::machine::ids::IdVec;
use crate::machine::syntax::{self, Item};
use crate::machine::{limits, parse, self_type, suggest};
use crate::sorted::SortedMap;

pub(super) struct Builder<'a> {
    pub chart: Chart,
    pub errors: &'a mut Errors,
    /// By scope and name.
    pub nodes: HashMap<(StateId, String), Node>,
    /// The state of each variant of the enum of states.
    pub variants: HashMap<String, StateId>,
    /// The index of each declared event.
    pub events: HashMap<String, usize>,
    /// The index of each of the chart's `event_paths`, by its text.
    pub event_paths: HashMap<String, usize>,
    /// Whether the lack of an `events` declaration has been reported.
    pub lacks_events: bool,
    /// The names that the item being built gives its code, besides the context and the data.
    pub given: Vec<Ident>,
}

/// `None` if the machine is past a limit.
pub(crate) fn build(
    mut machine: syntax::Machine,
    configuration: Configuration,
    errors: &mut Errors,
) -> Option<Chart> {
    rename_clashing_parameters(&mut machine.header, errors);
    self_type::in_declarations(&mut machine.header);
    let variants = machine
        .header
        .event_variants()
        .unwrap_or_default()
        .iter()
        .enumerate();
    let events = variants
        .map(|(index, variant)| (variant.ident.unraw().to_string(), index))
        .collect();
    let chart = Chart {
        header: machine.header,
        states: IdVec::default(),
        histories: IdVec::default(),
        rules: IdVec::default(),
        edges: IdVec::default(),
        on_transition: None,
        on_fault: None,
        event_paths: Vec::new(),
        back_targets: SortedMap::new(),
        skipped: machine.skipped,
        configuration,
        references: Vec::new(),
        binds_all_names: false,
    };
    let mut builder = Builder {
        chart,
        errors,
        nodes: HashMap::new(),
        variants: HashMap::new(),
        events,
        event_paths: HashMap::new(),
        lacks_events: false,
        given: Vec::new(),
    };
    for (word, braces) in machine.other_words {
        builder.refer(&word, Among::Items(braces), None);
    }
    let mut contents = IdVec::default();
    let root = builder.with_a_state(machine.root);
    builder.declare(root, ROOT, &mut contents);
    if let Some(state) = builder.chart.states.get(limits::STATES + 1) {
        let message = format!("a machine has at most {} states; split it", limits::STATES);
        builder.errors.at(state.name.span(), message);
        return None;
    }
    for state in contents.ids() {
        builder.define(state, std::mem::take(&mut contents[state]));
    }
    let mut chart = builder.chart;
    if chart.rules.len().max(chart.edges.len()) > limits::RULES {
        let message = format!(
            "a machine has at most {} rules, and as many transitions; split it",
            limits::RULES
        );
        errors.at(chart.header.name.span(), message);
        return None;
    }
    chart.back_targets = chart.find_back_targets();
    Some(chart)
}

/// A trait has a header and no chart.
pub(crate) fn build_trait(mut header: Header, errors: &mut Errors) -> Header {
    rename_clashing_parameters(&mut header, errors);
    header
}

/// Reports two parameters of one method with the same name. The second is kept under another, so
/// that calls still fit.
fn rename_clashing_parameters(header: &mut syntax::Header, errors: &mut Errors) {
    let mut rename = |before: &[Parameter], list: &mut [Parameter]| {
        for index in 0..list.len() {
            let name = &list[index].name;
            let mut earlier = before.iter().chain(&list[..index]).map(|it| &it.name);
            if let Some(first) = earlier.find(|first| first.unraw() == name.unraw()) {
                errors.duplicate(first.span(), name.span(), format!("`{name}`"), "rename one");
                list[index].name = format_ident!("_duplicate_{}", before.len() + index);
            }
        }
    };
    rename(&[], &mut header.context);
    rename(
        &header.context,
        header.new.as_deref_mut().unwrap_or_default(),
    );
    rename(&header.context, &mut header.update);
    for view in &mut header.views {
        rename(&[], &mut view.parameters);
    }
}

impl Builder<'_> {
    pub(super) fn refer(&mut self, name: &Ident, among: Among, node: Option<Node>) {
        let name = name.clone();
        self.chart.references.push(Reference { name, among, node });
    }

    /// Gives an empty machine a state, so that its items exist while it is being written.
    fn with_a_state(&mut self, mut root: syntax::State) -> syntax::State {
        if !root.items.iter().any(|item| matches!(item, Item::State(_))) {
            if self.errors.is_empty() {
                self.errors.at(
                    root.name.span(),
                    "a machine needs a state; add `state Idle;`",
                );
            }
            root.items.push(Item::State(syntax::State {
                attributes: Attributes::default(),
                kind: StateKind::State,
                name: Ident::new("Missing", Span::call_site()),
                parameters: Vec::new(),
                items: Vec::new(),
            }));
        }
        root
    }

    /// Numbers `state` and its descendants, and declares their names and data. `contents` gets the
    /// items of each, for [`Self::define`].
    fn declare(
        &mut self,
        state: syntax::State,
        parent: StateId,
        contents: &mut IdVec<StateId, Vec<Item>>,
    ) {
        let id = self.chart.states.next_id();
        let (name, path, variant) = if id == ROOT {
            (
                state.name.clone(),
                state.name.unraw().to_string(),
                state.name,
            )
        } else {
            let (name, path) = self.declare_name(state.name, parent, Node::State(id));
            let variant = self.declare_variant(&name, &path, id);
            (name, path, variant)
        };
        self.chart.states.push(State {
            name,
            path,
            variant,
            attributes: state.attributes,
            kind: state.kind,
            parent,
            children: Vec::new(),
            last: id,
            data: Vec::new(),
            initial: None,
            histories: Vec::new(),
            enter: None,
            exit: None,
            pause: None,
            resume: None,
            views: SortedMap::new(),
            inner: None,
            rules: Vec::new(),
        });
        contents.push(Vec::new());
        for field in state.parameters {
            self.add_datum(id, Datum { field, value: None });
        }
        let is_leaf = !(state.items.iter()).any(|item| matches!(item, Item::State(_)));
        for item in state.items {
            match item {
                Item::History(history) if id == ROOT || is_leaf => {
                    self.misplaced_history(&history.name, id);
                }
                Item::State(child) => {
                    let child_id = self.chart.states.next_id();
                    self.chart.states[id].children.push(child_id);
                    self.declare(child, id, contents);
                    self.chart.states[id].last = self.chart.states[child_id].last;
                }
                Item::History(syntax::History {
                    attributes,
                    name,
                    deep,
                    default,
                }) => {
                    let history = self.chart.histories.next_id();
                    let (name, path) = self.declare_name(name, id, Node::History(history));
                    self.chart.states[id].histories.push(history);
                    let declared = History {
                        name: name.clone(),
                        path,
                        attributes,
                        parent: id,
                        deep,
                        default: None,
                    };
                    self.chart.histories.push(declared);
                    let attributes = Attributes::default();
                    contents[id].push(Item::History(syntax::History {
                        attributes,
                        name,
                        deep,
                        default,
                    }));
                }
                // Data comes first, so that `take!` finds what is declared below it.
                Item::Let { .. } => {
                    let lets = contents[id]
                        .iter()
                        .take_while(|item| matches!(item, Item::Let { .. }))
                        .count();
                    contents[id].insert(lets, item);
                }
                item => contents[id].push(item),
            }
        }
    }

    /// Reports a history with nothing to remember. It is left out, and naming it is no further error.
    fn misplaced_history(&mut self, name: &Ident, parent: StateId) {
        let message = if parent == ROOT {
            "the root is never left and entered again, so it has no history; put this and its states inside a state".to_owned()
        } else {
            let parent = &self.chart.states[parent].name;
            format!("`{parent}` has no states inside to remember; move this history beside some")
        };
        self.errors.at(name.span(), message);
        self.chart.skipped.insert(name.unraw().to_string());
    }

    fn add_datum(&mut self, state: StateId, mut datum: Datum) {
        self_type::in_type(&mut datum.field.ty, &self.chart.header);
        let data = &mut self.chart.states[state].data;
        let name = &datum.field.name;
        match data
            .iter()
            .find(|first| first.field.name.unraw() == name.unraw())
        {
            Some(first) => {
                self.errors.duplicate(
                    first.field.name.span(),
                    name.span(),
                    format!("`{name}`"),
                    "rename one",
                );
            }
            None => data.push(datum),
        }
    }

    fn define(&mut self, state: StateId, items: Vec<Item>) {
        let mut singles: Vec<Ident> = Vec::new();
        let mut is_first = |name: &Ident, errors: &mut Errors, remedy: &str| {
            let first = singles.iter().find(|first| *first == name).map(Ident::span);
            match first {
                Some(first) => errors.duplicate(first, name.span(), format!("`{name}`"), remedy),
                None => singles.push(name.clone()),
            }
            first.is_none()
        };
        for item in items {
            self.given.clear();
            match item {
                Item::Let { datum, value } => {
                    self.give_new_arguments(state);
                    let value = Some(self.code(value, state, Place::EntryValue));
                    self.add_datum(
                        state,
                        Datum {
                            field: *datum,
                            value,
                        },
                    );
                }
                Item::Initial { keyword, target }
                    if is_first(&keyword, self.errors, "keep one") =>
                {
                    self.give_new_arguments(state);
                    let initial = self.destination_below(target, state, "`initial`");
                    if initial.is_none() {
                        self.chart.skipped.insert(keyword.to_string());
                    }
                    self.chart.states[state].initial = initial;
                }
                Item::History(history) => self.history_default(state, history),
                Item::Block(block) if is_first(&block.name, self.errors, "join the two blocks") => {
                    self.block(state, block);
                }
                Item::Rule(rule) => self.rule(state, *rule),
                Item::Async(block) if is_first(&block.name, self.errors, "join the two blocks") => {
                    self.block_as_rule(state, block, Trigger::Async);
                }
                Item::Inner(inner) => match &self.chart.states[state].inner {
                    Some(first) => {
                        let remedy =
                            "give each its own state, in a `parallel` if they run together";
                        let first = first.keyword.span();
                        self.errors.duplicate(
                            first,
                            inner.keyword.span(),
                            "the inner machine",
                            remedy,
                        );
                    }
                    None => self.inner_machine(state, *inner),
                },
                Item::State(_) | Item::Initial { .. } | Item::Block(_) | Item::Async(_) => {}
            }
        }
    }

    fn history_default(&mut self, state: StateId, history: syntax::History) {
        let node = self.find_child(state, &history.name);
        let (Some(Node::History(id)), Some(default)) = (node, history.default) else {
            return;
        };
        let default = self.destination_below(default, state, "a history's default");
        let is_sibling =
            |&node: &Node| matches!(node, Node::History(_)) && self.chart.anchor(node) == state;
        match default {
            Some(default) if default.nodes.iter().any(is_sibling) => {
                self.errors.at(
                    default.span,
                    "a history cannot default to one beside it; name a state",
                );
            }
            default => self.chart.histories[id].default = default,
        }
    }

    fn block(&mut self, state: StateId, block: syntax::Block) {
        let word = block.name.unraw().to_string();
        let view = self.chart.header.view_named(&block.name);
        let place = match (word.as_str(), view) {
            ("execute", _) => return self.block_as_rule(state, block, Trigger::Execute),
            ("run", _) => return self.block_as_rule(state, block, Trigger::Run),
            ("enter" | "exit" | "pause" | "resume", _) => Place::Lifecycle,
            ("on_transition", _) => Place::OnTransition,
            ("on_fault", _) => Place::OnFault,
            (_, Some(_)) => Place::View,
            ("on_load", _) => return self.block_as_rule(state, block, Trigger::OnLoad),
            (_, None) => return self.unknown_block(&block.name),
        };
        let syntax::Block {
            attributes,
            name,
            bindings,
            body,
        } = block;
        if state != ROOT && matches!(place, Place::OnTransition | Place::OnFault) {
            let message =
                format!("`{word}` is for the whole machine; move it to the machine's body");
            return self.errors.at(name.span(), message);
        }
        self.given
            .extend(bindings.iter().flat_map(bindings::bound_by));
        self.give_view_arguments(view);
        let mut body = self.code(body, state, place);
        body.lints = attributes.lints;
        body.keyword = name.span();
        let state = &mut self.chart.states[state];
        match word.as_str() {
            "enter" => state.enter = Some(body),
            "exit" => state.exit = Some(body),
            "pause" => state.pause = Some(body),
            "resume" => state.resume = Some(body),
            "on_transition" => self.chart.on_transition = Some(Hook { bindings, body }),
            "on_fault" => self.chart.on_fault = Some(Hook { bindings, body }),
            _ => state.views.extend(view.map(|view| (view, body))),
        }
    }

    fn give_new_arguments(&mut self, state: StateId) {
        let parameters = self
            .chart
            .header
            .new
            .iter()
            .flatten()
            .filter(|_| state == ROOT);
        self.given.extend(parameters.map(|it| it.name.clone()));
    }

    pub(super) fn give_view_arguments(&mut self, view: Option<usize>) {
        let parameters = view
            .iter()
            .flat_map(|&view| &self.chart.header.views[view].parameters);
        self.given.extend(parameters.map(|it| it.name.clone()));
    }

    fn unknown_block(&mut self, name: &Ident) {
        if self.chart.skipped.contains(&name.to_string()) {
            return;
        }
        if name == "on_changed" {
            return self.errors.at(name.span(), "`on_changed` leaves a state that cannot go on, so it needs a target: `on_changed => Target { .. }`");
        }
        let views = self
            .chart
            .header
            .views
            .iter()
            .map(|view| view.name.to_string());
        let known = views.chain(
            parse::BLOCKS
                .into_iter()
                .chain(["on_load"])
                .map(String::from),
        );
        let otherwise = format!("use `enter`, `execute` or `exit`, or declare `view {name}(..);`");
        let text = name.to_string();
        let removed = self.chart.configuration.why_removed(Part::View, &text);
        let remedy = removed.unwrap_or_else(|| suggest::remedy(&text, known, &otherwise));
        self.errors.at(
            name.span(),
            format!("unknown block or view `{name}`; {remedy}"),
        );
    }
}
