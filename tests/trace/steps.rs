//! What each construct reports.

use crate::support::*;

const SOURCE: &str = include_str!("steps.rs");

/// One body in each setting that the macro dispatches differently, which must all report the same.
macro_rules! on_every_path {
    ($name:ident: $context:tt { $($root:tt)* } { $($body:tt)* } $test:block) => {
        mod $name {
            use super::*;

            on_every_path!(@in nested $context { $($root)* state Main { $($body)* } } $test);
            on_every_path!(@in regions $context {
                $($root)* parallel Both { state Main { $($body)* } state Side; }
            } $test);
            on_every_path!(@in stacked $context {
                $($root)* state Base { always => push Main; } state Main { $($body)* }
            } $test);
        }
    };
    (@in $setting:ident $context:tt $machine:tt $test:block) => {
        #[test]
        fn $setting() {
            state_machine! { #[allow(unused)] machine M $context $machine }
            $test
        }
    };
}

/// As [`steps`], without the names of the active states, which differ by setting.
fn brief<T>(work: impl FnOnce() -> T) -> String {
    let settings = [" in Both, Main,", " in Main,"];
    let text = steps(work).replace(", Side", "");
    settings
        .iter()
        .fold(text, |text, setting| text.replace(setting, " in"))
}

on_every_path! {
    events: (open: bool) { #[derive(Debug, Clone)] events { Coin(u32), Push, Kick } } {
        state Locked {
            on Coin(50..) if open => Open;
            on Kick { if open { goto!(Open) } }
        }
        state Open { on Push => Locked; }
    } {
        let mut m = M::new(false);
        assert_eq!(brief(|| m.send(true, MEvent::Push)), "event Push; ignored Push in Locked: no rule matches");
        assert_eq!(
            brief(|| m.send(true, MEvent::Coin(5))),
            "event Coin(5); ignored Coin(5) in Locked: no rule matches",
        );
        assert_eq!(
            brief(|| m.send(false, MEvent::Coin(50))),
            "event Coin(50); guard is false: `on Coin(50..) if open`; ignored Coin(50) in Locked: a guard refused",
        );
        assert_eq!(
            brief(|| m.send(true, MEvent::Coin(50))),
            "event Coin(50); guard is true: `on Coin(50..) if open`; fire `on Coin(50..) if open`; \
             take `=> Open`; exit Locked; enter Open; handled Coin(50)",
        );
        assert_eq!(
            brief(|| m.send(true, MEvent::Push)),
            "event Push; fire `on Push`; take `=> Locked`; exit Open; enter Locked; handled Push",
        );
        assert_eq!(brief(|| m.send(false, MEvent::Kick)), "event Kick; fire `on Kick`; handled Kick");
        assert_eq!(
            brief(|| m.send(true, MEvent::Kick)),
            "event Kick; fire `on Kick`; take `goto!(Open)`; exit Locked; enter Open; handled Kick",
        );
    }
}

on_every_path! {
    queues: () { #[derive(Debug)] events { Job(u8), Wake, Echo } queue 1; } {
        state Asleep { defer Job(_); on Wake => Awake { raise!(Echo); } }
        state Awake { on Job(_) {} }
    } {
        let mut m = M::new();
        assert_eq!(brief(|| m.send(MEvent::Job(1))), "event Job(1); fire `defer Job(_)`; deferred Job(1)");
        assert_eq!(
            brief(|| m.send(MEvent::Job(2))),
            "event Job(2); fire `defer Job(_)`; ignored Job(2) in Asleep: the queue of deferred events is full",
        );
        assert_eq!(
            brief(|| m.send(MEvent::Wake)),
            "event Wake; fire `on Wake`; take `=> Awake`; exit Asleep; enter Awake; handled Wake; \
             raised event Echo; ignored Echo in Awake: no rule matches; \
             deferred event Job(1); fire `on Job(_)`; handled Job(1)",
        );
    }
}

on_every_path! {
    polled_rules: (hot: bool) {} {
        when hot => Cooling;
        state Running { execute {} }
        state Cooling { after 2 frames if !hot => Running; }
    } {
        let mut m = M::new(false);
        let frames = [false, false, false, true, true, true, true, false, false];
        let all = capture(|| {
            for hot in frames {
                m.update(hot);
            }
        });
        let text = |step: &Step| format!("{} {}", step.frame, without_locations(&step.kind.to_string()));
        assert_eq!(
            all[1..].iter().map(text).collect::<Vec<_>>(),
            [
                "1 guard is false: `when hot`",
                "4 guard is true: `when hot`",
                "4 fire `when hot`",
                "4 take `=> Cooling`",
                "4 exit Running",
                "4 enter Cooling",
                "5 hold `when hot`",
                "6 guard is false: `after 2 frames if !hot`",
                "8 guard is false: `when hot`",
                "8 guard is true: `after 2 frames if !hot`",
                "8 fire `after 2 frames if !hot`",
                "8 take `=> Running`",
                "8 exit Cooling",
                "8 enter Running",
            ],
        );
    }
}

on_every_path! {
    always_and_done: (ready: bool) {} {
        state Work {
            state Waiting { always if ready => Finished; }
            final Finished;
            done => Rest;
        }
        state Rest;
    } {
        let mut m = M::new(false);
        assert_eq!(
            brief(|| [false, false, true].map(|ready| m.update(ready))),
            "guard is false: `always if ready`; guard is true: `always if ready`; fire `always if ready`; \
             take `=> Finished`; exit Waiting; enter Finished; \
             fire `done`; take `=> Rest`; exit Finished; exit Work; enter Rest",
        );
    }
}

on_every_path! {
    errors: () { #[derive(Debug)] events { Try, Go } error: &'static str; } {
        state A {
            on Try if Err("guard")? {}
            on Go => B { Err("action")? }
        }
        state B { enter { Err("enter")? } }
    } {
        let mut m = M::new().unwrap();
        assert_eq!(
            brief(|| m.send(MEvent::Try)),
            r#"event Try; error in A: "guard"; guard failed: `on Try if Err("guard")?`; ignored Try in A: a guard failed"#,
        );
        assert_eq!(
            brief(|| m.send(MEvent::Go)),
            r#"event Go; fire `on Go`; take `=> B`; exit A; error in A: "action"; enter B; error in B: "enter"; handled Go"#,
        );
    }
}

#[test]
fn a_machine_without_blocks_reports_its_whole_life() {
    state_machine! { machine M { events { Go } state A { on Go => B; } state B { on Go => End; } final End; } }
    assert_eq!(
        steps(|| {
            let mut m = M::new();
            for _ in 0..3 {
                m.send(MEvent::Go);
            }
            m.update();
        }),
        "enter A; event Go; fire `on Go`; take `=> B`; exit A; enter B; handled Go; \
         event Go; fire `on Go`; take `=> End`; exit B; enter End; handled Go; finished in End; \
         event Go; ignored Go in End: the machine has finished"
    );
    assert_eq!(steps(|| M::unstarted().update()), "enter A");
    assert_eq!(steps(|| M::start_in(MState::B)), "enter B");
    assert_eq!(steps(|| M::new().stop()), "enter A; exit A; finished");
}

#[test]
fn a_guard_is_news_again_in_each_entry_of_its_state() {
    state_machine! { machine M(go: bool) { events { Again } state A { when go {} on Again => A; } } }
    let mut m = M::new(false);
    let all = steps(|| {
        m.update(false);
        m.send(false, MEvent::Again);
        m.update(false);
        m.update(false);
    });
    assert_eq!(all.matches("guard is false").count(), 2);
}

#[test]
fn the_stack_reports_its_layers_and_its_faults() {
    state_machine! {
        machine M {
            events { Push, Pop, Quit }
            stack 2;
            on_fault(_) {}
            on Push => push Menu;
            on Pop => pop;
            on Quit => clear_to Game;
            state Game;
            state Menu;
        }
    }
    let mut m = M::new();
    assert_eq!(
        steps(|| m.send(MEvent::Push)),
        "event Push; fire `on Push`; take `=> push Menu`; push; enter Menu; handled Push"
    );
    assert_eq!(
        steps(|| m.send(MEvent::Push)),
        "event Push; fault in Menu: the stack is full (limit 2); ignored Push in Menu: the stack refused"
    );
    assert_eq!(
        steps(|| m.send(MEvent::Pop)),
        "event Pop; fire `on Pop`; take `=> pop`; exit Menu; pop; handled Pop"
    );
    m.send(MEvent::Push);
    assert_eq!(
        steps(|| m.send(MEvent::Quit)),
        "event Quit; fire `on Quit`; take `=> clear_to Game`; exit Menu; exit Game; clear the stack; \
         enter Game; handled Quit"
    );
}

#[test]
fn a_panic_is_reported_with_what_it_did_to_the_machine() {
    state_machine! {
        machine M {
            events { Soft, Hard, Flood }
            queue 1;
            state A {
                on Soft { panic!() }
                on Flood { raise!(Soft); raise!(Soft); }
                on Hard => B;
            }
            state B { enter { panic!() } }
        }
    }
    let mut m = M::new();
    let mut send = |event| steps(|| catch_unwind(AssertUnwindSafe(|| m.send(event))));
    assert_eq!(send(MEvent::Soft), "event Soft; fire `on Soft`; panic");
    assert_eq!(
        send(MEvent::Flood),
        "event Flood; fire `on Flood`; fault in A: a queue of events is full (limit 1); panic"
    );
    assert_eq!(
        send(MEvent::Hard),
        "event Hard; fire `on Hard`; take `=> B`; exit A; enter B; panic; finished"
    );
}

#[test]
fn a_run_reports_each_wait_once() {
    state_machine! {
        machine M(go: bool) {
            state A {
                run {
                    wait!(2 frames); // first wait
                    wait!(until go); // second wait
                }
            }
        }
    }
    let mut m = M::new(false);
    let first = line_marked(SOURCE, "first wait");
    let second = line_marked(SOURCE, "second wait");
    assert_eq!(
        steps(|| (0..9).map(|frame| m.update(frame > 5)).count()),
        format!(
            "run of A waits at {0}:{first}; run of A waits at {0}:{second}; run of A ended",
            file!()
        )
    );
}

#[test]
fn a_step_has_the_line_of_its_rule_and_of_its_goto() {
    state_machine! {
        machine M {
            state A {
                when true { // the rule
                    goto!(B) // the goto
                }
            }
            state B;
        }
    }
    let mut m = M::new();
    let all = capture(|| {
        m.update();
    });
    let rule = line_marked(SOURCE, "the rule");
    let goto = line_marked(SOURCE, "the goto");
    let lines = [2, 3].map(|index| all[index].to_string());
    let who = format!("M#{}, frame 1", all[0].instance.number);
    assert_eq!(
        lines[0],
        format!("{who}: fire `when true` ({}:{rule})", file!())
    );
    assert_eq!(
        lines[1],
        format!("{who}: take `goto!(B)` ({}:{goto})", file!())
    );
}

#[test]
fn a_value_without_debug_is_shown_by_its_name() {
    struct Key;
    struct Broken;
    state_machine! { machine Declared { #[allow(dead_code)] events { Unit, Tuple(Key), Named { key: Key } } state A; } }
    state_machine! { machine Existing { events: Key; error: Broken; state A { on _ { Err(Broken)? } } } }

    let event = |event| steps(|| Declared::new().send(event));
    assert!(event(DeclaredEvent::Unit).contains("event Unit;"));
    assert!(event(DeclaredEvent::Tuple(Key)).contains("event Tuple(..);"));
    assert!(event(DeclaredEvent::Named { key: Key }).contains("event Named { .. };"));
    assert_eq!(
        steps(|| Existing::unstarted().send(Key)),
        "enter A; event Key; fire `on _`; error in A: Broken; handled Key"
    );
}

#[test]
fn a_long_or_unruly_debug_stays_one_short_line() {
    struct Raw(String);
    impl std::fmt::Debug for Raw {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            // It may itself run a machine.
            Other::new().stop();
            f.write_str(&self.0)
        }
    }
    state_machine! { machine Other { state A; } }
    state_machine! { machine M { events: Raw; state A { on _ {} } } }

    let last = |text: &str| {
        let all = capture(|| drop(M::new().send(Raw(text.into()))));
        all.last().unwrap().kind.to_string()
    };
    assert_eq!(last("a\nb\x1b[2J"), r"handled a\nb\u{1b}[2J");
    assert_eq!(
        last(&"é".repeat(900)),
        format!("handled {}…", "é".repeat(500))
    );
}

#[test]
fn a_frame_is_what_the_machine_counts_as_one() {
    state_machine! {
        #[carry_time]
        machine Tick { update(dt: Duration); state A { every 10ms {} } }
    }
    state_machine! {
        #[carry_time]
        machine M(now: Duration) {
            clock now;
            events { Go }
            state A { machine tick: Tick { update(dt); } on Go {} }
        }
    }
    let all = capture(|| {
        let mut m = M::new(ms(0));
        m.send(ms(35), MEvent::Go);
        m.update(ms(40));
        m.send(ms(50), MEvent::Go);
        let report = m.report();
        let a = report.state("A").unwrap();
        let inner = a.inner.as_ref().unwrap().state("A").unwrap();
        assert_eq!((a.frames, inner.frames), (3, 3));
    });
    let last_frame = |name| {
        all.iter()
            .rfind(|step| step.instance.chart.name == name)
            .unwrap()
            .frame
    };
    assert_eq!((last_frame("M"), last_frame("Tick")), (3, 3));
}

#[test]
fn a_refused_push_or_pop_names_its_rule() {
    state_machine! {
        machine M {
            events: char;
            stack 2;
            on_fault(_) {}
            state A { on 'u' => push B; on 'o' { goto!(pop) } }
            parallel B { state L { on 'u' => push B; } state R; }
        }
    }
    let mut m = M::new();
    let all = capture(|| "ouu".chars().for_each(|event| _ = m.send(event)));
    let rules = all.iter().filter_map(|step| match step.kind {
        StepKind::Fault { rule, .. } => rule.map(|rule| rule.number),
        _ => None,
    });
    assert_eq!(Vec::from_iter(rules), [1, 2]);
}
