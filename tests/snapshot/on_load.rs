//! When `on_load` and `on_changed` run.

use crate::patching::*;

state_machine! {
    #[snapshot]
    pub machine Lamp {
        state Lit { on_load { log("lamp"); } }
    }
}

versions! {
    scenes {
        events { Pause, Knock }
        on_load { log("root"); }
        on Knock { log("knock"); }
        state World {
            let track: u8 = 3;
            on_load { log(format!("music {track} {}", in_state!(World))); }
            on Pause => push Paused;
            state Cave { on_load { log("cave"); } machine lamp: Lamp() {} }
            state Field { on_load { log("field"); } }
        }
        state Paused { on_load { log("menu"); } execute { log("frame"); } on Pause => pop; }
    }
}

#[test]
fn on_load_runs_once_for_each_active_or_covered_state_in_the_first_call() {
    use scenes::{M, MEvent};
    let mut saved = M::new();
    saved.send(MEvent::Pause);
    assert_eq!(logged(), "");
    type Call = fn(&mut M);
    let calls: [(Call, &str); 3] = [
        (M::frame, " frame"),
        (|it| _ = it.send(MEvent::Knock), " knock"),
        (M::stop, ""),
    ];
    for (call, own) in calls {
        let mut loaded: M = postcard(&saved).unwrap();
        assert_eq!(loaded.next_deadline(), Some(ms(0)));
        call(&mut loaded);
        assert_eq!(logged(), format!("root music 3 true cave lamp menu{own}"));
        assert_eq!(loaded.next_deadline(), None);
        call(&mut loaded);
        assert_eq!(logged(), own.trim());
    }
    assert_eq!(future::<M>(&M::unstarted()), "");
}

versions! {
    first {
        events { Pause }
        parallel World {
            on Pause => push Paused;
            state Story { state Talk { run { log("a"); wait!(1s); } } state Square; }
            state Sky { state Day { run { log("b"); wait!(1s); } } state Night; }
        }
        state Paused { on Pause => pop; }
    }
    second {
        events { Pause, Quit }
        on_changed => Lost;
        parallel World {
            on_load { log("load"); }
            resume { log("resume"); }
            on Pause => push Paused;
            state Story { state Talk { run { wait!(1s); log("a"); } on_changed => Square { log("story"); } } state Square; }
            state Sky { state Day { run { wait!(1s); log("b"); } on_changed => Night { log("sky"); } always => Lost; } state Night; }
        }
        state Paused { on Pause => pop; on Quit => clear_to Lost; }
        state Lost { enter { log("lost"); } }
    }
    third {
        events { Pause }
        parallel World {
            on_changed => Lost { log("world"); }
            state Story { state Talk { run { wait!(1s); log("a"); } on_changed => Talk { log("story"); } } }
            state Sky { state Day { run { wait!(1s); log("b"); } } }
        }
        state Lost;
    }
}

#[test]
fn the_nearest_on_changed_fires_after_on_load_and_before_any_other_rule() {
    let saved = first::M::after(1);
    assert_eq!(future::<second::M>(&saved), "load story sky");
    assert_eq!(future::<third::M>(&saved), "world");
    json::<second::M>(&saved).unwrap().stop();
    assert_eq!(logged(), "load story sky");
}

#[cfg(feature = "trace")]
#[test]
fn a_trace_shows_both_as_rules_that_fire() {
    use statechart_runtime::trace::{StepKind, capture};
    let mut loaded = json::<second::M>(&first::M::after(1)).unwrap();
    let steps = capture(|| loaded.frame());
    let fired = steps.iter().filter_map(|step| match step.kind {
        StepKind::Fire(rule) => Some(rule.keyword),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(fired),
        ["on_load", "on_changed", "on_changed"]
    );
}

#[test]
fn in_a_covered_layer_it_waits_to_be_uncovered_also_through_another_save() {
    let mut saved = first::M::after(1);
    saved.send(first::MEvent::Pause);
    let mut loaded: second::M = json(&saved).unwrap();
    assert_eq!(loaded.play(3), "load");
    assert_eq!(loaded.next_deadline(), None);
    for (event, expected) in [
        (second::MEvent::Pause, "load resume story sky"),
        (second::MEvent::Quit, "load lost"),
    ] {
        let mut again: second::M = postcard(&loaded).unwrap();
        again.send(event);
        assert_eq!(again.play(3), expected);
    }
}

versions! {
    dt:
    root_runs { run { log("a"); wait!(1s); } state Idle; }
    root_changed { run { wait!(1s); log("a"); } on_changed => Idle; state Idle; }
    holding { state Cave { machine inner: super::root_runs::M() { update(dt); } } }
    holding_changed { state Cave { machine inner: super::root_changed::M() { update(dt); } on_changed => Cave; } }
}

#[test]
fn it_covers_neither_the_roots_own_run_nor_an_inner_machine() {
    assert!(json::<root_changed::M>(&root_runs::M::after(1)).is_err());
    assert!(json::<holding_changed::M>(&holding::M::after(1)).is_err());
}

#[cfg(feature = "async")]
mod awaiting {
    use super::*;

    state_machine! {
        #[snapshot]
        #[serde(alias = "M")]
        async machine Link {
            update(dt: Duration);
            error: String;
            on_error error => Down { log(error); }
            state Idle {
                on_load { tokio::task::yield_now().await; log("load"); Err("no line".to_owned())?; }
                after (ms(1)) {}
                on_changed => Idle { tokio::task::yield_now().await; log("changed"); }
            }
            state Down;
        }
    }

    #[tokio::test]
    async fn both_may_await_and_fail() {
        let mut link: Link = from_json(&old_format(r#""Idle": {}"#)).unwrap();
        link.update(ms(0)).await.unwrap();
        assert_eq!(logged(), "load changed no line");
    }
}

versions! {
    with_a_view { view on_load(); state Idle { on_load { log("view"); } } }
}

#[test]
fn a_view_may_still_have_that_name() {
    with_a_view::M::new().on_load();
    assert_eq!(logged(), "view");
}
