//! The plan's decisions, read as data. States, rules and edges are numbered in the order written.

use super::*;
use crate::machine::chart_of;
use crate::machine::ids::Id;

fn plan(body: &str) -> Plan {
    let (chart, errors) = chart_of(&format!("machine M {{ {body} }}"));
    assert!(errors.is_empty(), "{body}");
    Plan::new(&chart, &analysis::stack_depth(&chart), &Options::default())
}

fn state(number: usize) -> StateId {
    StateId::new(number)
}

fn block(kind: BlockKind, number: usize) -> Function {
    Function::Block(kind, state(number))
}

fn cells(plan: &Plan) -> &Cells {
    match &plan.dispatch {
        Dispatch::Cells(cells) => cells,
        _ => panic!("a machine without regions has cells"),
    }
}

fn handler(plan: &Plan, leaf: usize, column: usize) -> &Handler {
    match cells(plan).rows[state(leaf)][column] {
        Cell::Call(handler) => &cells(plan).handlers[handler],
        cell => panic!("{cell:?} is no call"),
    }
}

fn chain(attempt: &Try) -> &Chain {
    match &attempt.reaction {
        Reaction::Move(movement) => &movement.chains[0],
        reaction => panic!("{reaction:?} is no transition"),
    }
}

#[test]
fn a_rule_without_guard_or_blocks_is_a_jump() {
    let plan = plan("events { Go, Other } state A { on Go => B; } state B;");
    let jump = Cell::Jump {
        domain: ROOT,
        next: state(2),
    };
    assert_eq!(cells(&plan).rows[state(1)], [jump, Cell::Empty]);
    assert!(cells(&plan).handlers.is_empty());
}

#[test]
fn deferred_events_are_not_offered_to_a_leaf_that_is_sure_to_defer_them_all() {
    let ends_offers = |rules: &str| {
        let plan = plan(&format!(
            "events {{ Go, A, B }} state First {{ on Go => Next; defer A | B; }} state Next {{ {rules} }}"
        ));
        let transition = chain(&handler(&plan, 1, 0).tries[0]);
        transition.announce.contains(&Op::EndOffers)
    };
    assert!(ends_offers("defer A; defer B;"));
    for rules in [
        "defer A;",
        "defer A | B if busy();",
        "on A if idle() => First; defer A | B;",
        "defer A | B for 2 frames;",
        "defer A | B; always if idle() => First;",
    ] {
        assert!(!ends_offers(rules), "{rules}");
    }
}

#[test]
fn a_small_machine_names_each_exit_and_entry_of_a_transition() {
    let plan = plan(
        "events { Go } state A { exit {} on Go => B {} state A1 { exit {} } } state B { enter {} }",
    );
    let chain = chain(&handler(&plan, 2, 0).tries[0]);
    assert_eq!(
        chain.exit,
        [2, 1].map(|it| Op::Call(block(BlockKind::Exit, it)))
    );
    assert_eq!(chain.act, [Op::Act(EdgeId::new(0))]);
    assert_eq!(
        chain.enter,
        [Op::CallWith(block(BlockKind::Enter, 3), Vec::new())]
    );
    assert_eq!(chain.lands, Some(state(3)));
}

#[test]
fn a_leaf_tries_its_own_rules_and_then_its_ancestors_up_to_a_sure_one() {
    let plan = plan("events { Go } on Go {} state A { on Go {} state A1 { on Go if a {} } }");
    let tests = Vec::from_iter(handler(&plan, 2, 0).tries.iter().map(|it| it.gate.test));
    assert_eq!(tests, [Some(RuleId::new(2)), None]);
}

#[test]
fn a_large_machine_shares_its_ancestors_handlers_and_one_exit_walk() {
    let gotos = "goto!(A);".repeat(INLINED_RULES);
    let plan = plan(&format!(
        "events {{ Go }} on Go => B; state A {{ exit {{}} on Go if a => B; }} state B {{ execute {{ {gotos} }} }}"
    ));
    let own = handler(&plan, 1, 0);
    assert!(!plan.inlines_transitions && own.tries.len() == 1 && own.then.is_some());
    assert_eq!(chain(&own.tries[0]).exit, [Op::ExitBelow(ROOT)]);
}

#[test]
fn literals_or_too_many_cells_make_one_column() {
    assert_eq!(plan("events { A, B } state S;").columns, [Some(0), Some(1)]);
    assert_eq!(plan("events: char; state S { on 'a' {} }").columns, [None]);
    let events = String::from_iter((0..300).map(|n| format!("E{n},")));
    let states = String::from_iter((0..200).map(|n| format!("state S{n};")));
    assert_eq!(
        plan(&format!("events {{ {events} }} {states}")).columns,
        [None]
    );
}

#[test]
fn only_rules_that_can_conflict_need_the_full_search() {
    let plan = plan(
        "events { Go }
         parallel P {
             state L { state L1 { on Go => L2; } state L2 { on Go if a => L1; } }
             state R { on Go => Out; }
         }
         state Out;",
    );
    let Dispatch::Rows(rows) = &plan.dispatch else {
        panic!("rules that can conflict need rows");
    };
    let starts = [3, 4, 5].map(|leaf| rows.on_event[0][state(leaf)]);
    assert_eq!(
        starts.map(|it| it.search),
        [Search::None, Search::Tests, Search::Full]
    );
}

#[test]
fn the_paths_of_an_existing_type_get_a_column_each() {
    let rules = "on E::A {} on E::B(_) {} on E::C(n) {} on E::A | E::C(1) if a {}";
    let open = plan(&format!("events: E; state S {{ {rules} }}"));
    assert_eq!(open.columns, [Some(0), Some(1), Some(2), Some(3), None]);
    let tests = |column| {
        Vec::from_iter(
            handler(&open, 1, column)
                .tries
                .iter()
                .map(|it| it.gate.test.map(Id::index)),
        )
    };
    assert_eq!([tests(0), tests(1)], [[None], [None]]);
    assert_eq!(tests(2), [Some(2), Some(3)]);
    assert_eq!(cells(&open).rows[state(1)][3], Cell::Empty);
    assert_eq!(tests(4), [0, 1, 2, 3].map(Some));
    let allowing = plan(&format!(
        "events: E; #[allow(deprecated)] state S {{ {rules} }}"
    ));
    assert_eq!(allowing.columns, open.columns);
}

#[test]
fn only_a_tiny_machine_has_its_update_in_line() {
    let inlines = |count| {
        let states =
            String::from_iter((0..count).map(|n| format!("state S{n} {{ execute {{}} }}")));
        plan(&states).api.inlines_update
    };
    assert_eq!(
        [CONSTANT_ENTRIES, CONSTANT_ENTRIES + 1].map(inlines),
        [true, false]
    );
}

#[test]
fn states_that_exclude_each_other_share_a_holder_and_regions_do_not() {
    let plan = plan(
        "parallel P { state L { let a: u8 = 0; } state R { let b: u8 = 0; } } state Out { let c: u8 = 0; }",
    );
    let [parallel, left, right, out] =
        [1, 2, 3, 4].map(|it| plan.layout.records.of[&state(it)].home);
    assert_eq!([parallel, out], [LAYER_HOLDER; 2]);
    assert_ne!(left, right);
}

#[test]
fn a_machine_stores_only_what_it_uses() {
    let layout = plan("events { Go } state A { on Go => B; after 3 frames => B; } state B;").layout;
    assert_eq!(layout.records.fields(state(1)), [RecordField::Frames]);
    assert_eq!(
        Vec::from_iter(layout.core),
        [CoreField::Top, CoreField::Root]
    );
    assert!(layout.call.is_empty());
}

#[test]
fn an_inner_machine_starts_after_enter_and_stops_before_exit() {
    let plan = plan("state A { enter {} exit {} machine m: Inner(); }");
    let a = state(1);
    let entry = [block(BlockKind::Enter, 1), Function::StartInner(a)].map(Op::Call);
    assert!(plan.lifecycle.entries[&a].ends_with(&entry));
    assert_eq!(
        plan.lifecycle.exits[&a],
        [Function::StopInner(a), block(BlockKind::Exit, 1)].map(Op::Call)
    );
}

#[test]
fn afters_are_sorted_at_run_time_only_where_their_text_is_out_of_order() {
    let sorted_lists = |first, second| {
        let plan = plan(&format!(
            "state A {{ after {first} frames {{}} after {second} frames {{}} }}"
        ));
        plan.visits.0[&state(1)].sorted_timers.len()
    };
    assert_eq!([sorted_lists(1, 2), sorted_lists(2, 1)], [0, 1]);
}
