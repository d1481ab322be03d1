//! The names of states and histories, each of which is local to the nearest `#[scope]` above it.

use proc_macro2::Ident;
use quote::format_ident;
use syn::ext::IdentExt;

use super::build::Builder;
use super::{Among, Chart, Node, ROOT, StateId};
use crate::machine::conditional::Part;
use crate::machine::suggest;
use crate::machine::syntax::StatePath;

impl Chart {
    /// The scopes that `state`'s own items see, innermost first. The root is the outermost.
    pub fn scopes(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.ancestry(state).filter(|&state| self.is_scope(state))
    }

    fn is_scope(&self, state: StateId) -> bool {
        state == ROOT || self.states[state].attributes.scope.is_some()
    }

    /// The scope that the children of `parent` are named in.
    fn scope_within(&self, parent: StateId) -> StateId {
        self.scopes(parent).next().unwrap_or(ROOT)
    }

    pub fn all_scopes(&self) -> impl Iterator<Item = StateId> {
        self.states.ids().filter(|&state| self.is_scope(state))
    }

    fn parent_of(&self, node: Node) -> StateId {
        match node {
            Node::State(state) => self.states[state].parent,
            Node::History(history) => self.histories[history].parent,
        }
    }

    /// The scope that `node` is named in.
    pub fn scope_of(&self, node: Node) -> StateId {
        self.scope_within(self.parent_of(node))
    }

    /// The states and histories that are named in `scope`.
    pub fn nodes_in(&self, scope: StateId) -> impl Iterator<Item = Node> {
        let states = self.descendants(scope).map(Node::State);
        let nodes = states.chain(self.histories.ids().map(Node::History));
        nodes.filter(move |&node| self.scope_of(node) == scope)
    }

    pub fn node_path(&self, node: Node) -> &str {
        match node {
            Node::State(state) => &self.states[state].path,
            Node::History(history) => &self.histories[history].path,
        }
    }
}

impl Builder<'_> {
    /// Declares a child of `parent`, and gives its name and its path. A duplicate is kept under
    /// another name, so that what it holds is checked too.
    pub(super) fn declare_name(
        &mut self,
        mut name: Ident,
        parent: StateId,
        node: Node,
    ) -> (Ident, String) {
        let scope = self.chart.scope_within(parent);
        if let Some(first) = self.find(scope, &name) {
            let first_parent = self.chart.parent_of(first);
            let remedy = if parent == first_parent {
                "rename one".to_owned()
            } else {
                // The parent that does not hold the other name too.
                let holds_first = self.chart.ancestry(first_parent).any(|it| it == parent);
                let owner =
                    &self.chart.states[if holds_first { first_parent } else { parent }].name;
                format!("rename one, or put `#[scope]` on `{owner}` to make the names in it local")
            };
            let first = self.chart.node_name(first).span();
            self.errors
                .duplicate(first, name.span(), format!("state `{name}`"), &remedy);
            name = format_ident!("{}Duplicate{}", name, self.nodes.len(), span = name.span());
        }
        let text = name.unraw().to_string();
        self.nodes.insert((scope, text.clone()), node);
        let path = match scope {
            ROOT => text,
            scope => format!("{}::{text}", self.chart.states[scope].path),
        };
        (name, path)
    }

    /// The variant of a state in the enum of states: the names of its path, joined.
    pub(super) fn declare_variant(&mut self, name: &Ident, path: &str, state: StateId) -> Ident {
        let text = path.replace("::", "");
        let is_scoped = text != path;
        let clash = if let Some(&first) = self.variants.get(&text) {
            let first = &self.chart.states[first];
            let message = format!(
                "`{}` and `{path}` would both be the variant `{text}` of the enum of states; rename one",
                first.path
            );
            self.errors.at(name.span(), message);
            self.errors
                .at(first.name.span(), format!("this is `{}`", first.path));
            true
        } else if is_scoped && (text == "ALL" || syn::parse_str::<Ident>(&text).is_err()) {
            let message =
                format!("the variant of `{path}` would be `{text}`, which is reserved; rename it");
            self.errors.at(name.span(), message);
            true
        } else {
            false
        };
        if clash {
            return format_ident!("{text}Duplicate{state}", span = name.span());
        }
        let variant = if is_scoped {
            Ident::new(&text, name.span())
        } else {
            name.clone()
        };
        self.variants.insert(text, state);
        variant
    }

    pub(super) fn find_child(&self, parent: StateId, name: &Ident) -> Option<Node> {
        self.find(self.chart.scope_within(parent), name)
    }

    fn find(&self, scope: StateId, name: &Ident) -> Option<Node> {
        self.nodes.get(&(scope, name.unraw().to_string())).copied()
    }

    /// What `path` names, where `state`'s items stand. `None` after an error.
    pub(super) fn node(&mut self, path: &StatePath, state: StateId) -> Option<Node> {
        let mut searched: Vec<_> = self.chart.scopes(state).collect();
        for name in &path.scopes {
            if *name == self.chart.header.item_name("State") && self.find(ROOT, name).is_none() {
                let message = format!("a state is named here without its enum; remove `{name}::`");
                self.errors.at(name.span(), message);
                return None;
            }
            match self.search(name, &searched)? {
                Node::State(scope) if self.chart.is_scope(scope) => searched = vec![scope],
                _ => {
                    let message = format!(
                        "the names in `{name}` are not local to it; remove `{name}::`, or put `#[scope]` on it"
                    );
                    self.errors.at(name.span(), message);
                    return None;
                }
            }
        }
        self.search(&path.name, &searched)
    }

    fn search(&mut self, name: &Ident, scopes: &[StateId]) -> Option<Node> {
        let node = scopes.iter().find_map(|&scope| self.find(scope, name));
        let among = match *scopes {
            [scope] if scope != ROOT => Among::Within(scope),
            _ => Among::Visible(scopes[0]),
        };
        self.refer(name, among, node);
        if node.is_none() && !self.chart.skipped.contains(&name.unraw().to_string()) {
            let within = match among {
                Among::Within(scope) => format!(" in `{}`", self.chart.states[scope].path),
                _ => String::new(),
            };
            let remedy = self.remedy_for_unknown(name, scopes);
            self.errors.at(
                name.span(),
                format!("unknown state `{name}`{within}; {remedy}"),
            );
        }
        node
    }

    fn remedy_for_unknown(&self, name: &Ident, scopes: &[StateId]) -> String {
        let chart = &self.chart;
        let text = name.unraw().to_string();
        if let Some(remedy) = chart.configuration.why_removed(Part::State, &text) {
            return remedy;
        }
        let states = chart.state_ids().map(Node::State);
        let mut nodes = states.chain(chart.histories.ids().map(Node::History));
        if let Some(elsewhere) = nodes.find(|&node| chart.node_name(node).unraw() == text) {
            return format!("did you mean `{}`?", chart.node_path(elsewhere));
        }
        let visible = scopes.iter().flat_map(|&scope| chart.nodes_in(scope));
        let known = visible.map(|node| chart.node_name(node).to_string());
        let otherwise = if text.starts_with(char::is_lowercase) {
            let states = chart.header.item_name("State");
            format!(
                "a state is named here, and cannot come from a variable; choose with \
                 `match {name} {{ {states}::A => goto!(A), .. }}`"
            )
        } else {
            format!("declare it with `state {name};`")
        };
        suggest::remedy(
            &text,
            known.chain(["back", "pop"].map(String::from)),
            &otherwise,
        )
    }
}
