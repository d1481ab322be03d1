//! `chart()` and `report()`, which need no listener.

use statechart_runtime::trace::StateKind;

use crate::support::*;

const SOURCE: &str = include_str!("reports.rs");

struct Secret;

state_machine! {
    #[allow(unused)]
    machine Game { // the machine
        update(dt: Duration);
        #[derive(Debug)] events { Pause, Save(u8), Hit }
        let score: u32 = 7;

        parallel Playing {
            on Pause => push Paused; // the push
            defer Save(_);
            state Hero {
                let secret: Secret = Secret;
                every 30ms {}
                state Walking { after 1s => Resting; after 9 frames {} on Hit => Walking; }
                state Resting;
            }
            state Story { run { wait!(5s); } } // the wait
        }
        state Paused { on Pause { goto!(pop) } }
    }
}

#[test]
fn a_chart_lists_states_rules_and_edges() {
    let chart = Game::unstarted().chart();
    assert_eq!((chart.name, chart.module), ("Game", module_path!()));
    let states = chart.states.iter().map(|state| (state.name, state.parent));
    assert_eq!(
        states.collect::<Vec<_>>(),
        [
            ("Game", None),
            ("Playing", Some(0)),
            ("Hero", Some(1)),
            ("Walking", Some(2)),
            ("Resting", Some(2)),
            ("Story", Some(1)),
            ("Paused", Some(0)),
        ]
    );
    assert_eq!(chart.states[1].kind, StateKind::Parallel);
    assert_eq!(
        chart.states[0].location.line,
        line_marked(SOURCE, "the machine")
    );

    let edge = |target| {
        chart
            .edges
            .iter()
            .find(|edge| edge.target == target)
            .unwrap()
    };
    let rule = &chart.rules[edge("push Paused").rule];
    assert_eq!((rule.state, rule.keyword, rule.text), (1, "on", "on Pause"));
    assert_eq!(
        rule.location.to_string(),
        format!("{}:{}", file!(), line_marked(SOURCE, "the push"))
    );
    assert!(edge("pop").is_goto && !edge("Resting").is_goto);
}

#[test]
fn a_report_shows_all_that_a_machine_holds() {
    let mut game = Game::new();
    game.set_name("demo");
    game.update(ms(100));
    game.send(GameEvent::Hit);
    game.update(ms(10));
    game.send(GameEvent::Save(3));
    game.send(GameEvent::Pause);
    game.update(ms(500));
    let wait = format!("{}:{}", file!(), line_marked(SOURCE, "the wait"));
    let expected = format!(
        r#"Game "demo" (3 frames, 0.610s)
  score = 7
  Paused (1 frame, 0.500s)
  covered Playing (2 frames, 0.110s)
    Hero (2 frames, 0.110s)
      secret = ..
      0.010s left of `every 30ms`
      Walking (1 frame, 0.010s)
        0.990s left of `after 1s`
        8 frames left of `after 9 frames`
    Story (2 frames, 0.110s)
      run waits at {wait}
  deferred Save(3)"#
    );
    assert_eq!(without_locations(&game.report().to_string()), expected);
    let report = game.report();
    assert_eq!(
        report.state("Walking").unwrap().timers[1].left,
        TimeLeft::Frames(8)
    );
    assert!(report.state("Resting").is_none());
}

#[test]
fn a_timer_is_listed_until_it_has_fired() {
    state_machine! {
        machine M(go: bool) { state A { after (1 + 1) frames if go {} } }
    }
    let mut m = M::new(false);
    let left = [false, false, false, true].map(|go| {
        m.update(go);
        let report = m.report();
        report
            .state("A")
            .unwrap()
            .timers
            .first()
            .map(|timer| timer.left)
    });
    let frames = |count| Some(TimeLeft::Frames(count));
    assert_eq!(left, [frames(1), frames(0), frames(0), None]);
}

#[test]
fn states_without_clocks_of_their_own_have_their_time_too() {
    state_machine! {
        #[allow(unused)]
        machine M {
            update(dt: Duration);
            events { Inner, Outer, Other }
            state A { on Outer => A; state A1 { on Inner => A2; } state A2 { on Inner => A2; } }
        }
    }
    let times = |m: &M| m.report().to_string().replace("\n", "").replace("  ", " ");
    let live = || {
        let mut m = M::new();
        m.update(ms(1));
        m.send(MEvent::Inner);
        m.update(ms(2));
        m.send(MEvent::Other);
        assert_eq!(
            times(&m),
            "M (2 frames, 0.003s) A (2 frames, 0.003s)  A2 (1 frame, 0.002s)"
        );
        m.send(MEvent::Inner);
        assert_eq!(
            times(&m),
            "M (2 frames, 0.003s) A (2 frames, 0.003s)  A2 (0 frames, 0.000s)"
        );
        m.update(ms(4));
        m.send(MEvent::Outer);
        m.update(ms(8));
        assert_eq!(
            times(&m),
            "M (4 frames, 0.015s) A (1 frame, 0.008s)  A1 (1 frame, 0.008s)"
        );
    };
    live();
    capture(live);
}

#[test]
fn one_loop_reports_machines_of_any_type_at_any_age() {
    state_machine! {
        machine Job { events { Go } state Busy { on Go => Done(4); } final Done(code: u8); }
    }
    let mut done = Job::new();
    done.send(JobEvent::Go);
    let mut stopped = Game::new();
    stopped.stop();
    let machines: [&dyn Traced; 3] = [&Job::unstarted(), &done, &stopped];
    assert_eq!(
        machines.map(|machine| machine.report().to_string()),
        [
            "Job (unstarted)",
            "Job (finished)\n  Done\n    code = 4",
            "Game (finished)\n  score = 7"
        ]
    );
}
