//! Only code that can await is made a future, and a macro may hide that it does.
//!
//! Each machine has one `.await`, so that no other makes a future of the functions that lead to it.

use crate::support::*;

macro_rules! hidden {
    () => {
        hidden!(())
    };
    ($value:expr) => {
        noted("awaited", later($value).await)
    };
}

/// For each case, a test that its machine comes to its `.await` and then to its end, without regions and with them.
macro_rules! cases {
    ($($name:ident { $($root:tt)* } { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            cases!(@run state A { $($body)* } $($root)*);
            cases!(@run parallel Both { state A { $($body)* } state Side; } $($root)*);
        }
    )*};
    (@run $($states:tt)*) => {{
        state_machine! {
            #[allow(unused)]
            async machine M {
                update(dt: Duration);
                events { Go }
                error: ();
                $($states)*
                state Given(number: u8) { always => End; }
                final End;
            }
        }
        let status = finish(M::unstarted().drive(&mut Leaping::default(), &mut at_once([MEvent::Go])));
        assert_eq!(logs(status, "awaited"), Ok(Status::Finished));
    }};
}

cases! {
    root_let { let _number: u8 = hidden!(1); } { on Go => End; }
    root_enter { enter { hidden!() } } { on Go => End; }
    root_exit { exit { hidden!() } } { on Go => End; }
    root_initial { initial Given(hidden!(1)); } {}
    on_transition { on_transition(_, _) { hidden!() } } { on Go => End; }
    on_fault { stack 2; on_fault(_) { hidden!() } } { on Go => pop; after 1ms => End; }
    state_let {} { let _number: u8 = hidden!(1); on Go => End; }
    enter {} { enter { hidden!() } on Go => End; }
    exit {} { exit { hidden!() } on Go => End; }
    pause { state Menu { always => pop; } } { pause { hidden!() } on Go => push Menu; after 1ms => End; }
    resume { state Menu { always => pop; } } { resume { hidden!() } on Go => push Menu; after 1ms => End; }
    initial {} { initial Child(hidden!(1)); state Child(number: u8) { on Go => End; } }
    history { initial Before; state Before { on Go => Last; } } { history Last => Child; state First; state Child { enter { hidden!() } always => End; } }
    execute {} { execute { hidden!() } when true => End; }
    on_guard {} { on Go if hidden!(true) => End; }
    on_binding_guard {} { on Go if let Some(number) = hidden!(Some(1)) => Given(number); }
    on_action {} { on Go => End { hidden!() } }
    on_argument {} { on Go => Given(hidden!(1)); }
    on_block {} { on Go { goto!(Given(hidden!(1))) } }
    defer_guard {} { defer Go if hidden!(true); after 1ms => End; }
    when {} { when hidden!(true) => End; }
    after_guard {} { after 1ms if hidden!(true) => End; }
    afters_out_of_order {} { after 2ms => End; after 1ms { hidden!() } }
    every {} { every 1ms => End { hidden!() } }
    always {} { always if hidden!(true) => End; }
    done {} { final Over; done if hidden!(true) => End; }
    on_error {} { on Go { Err(())?; } on_error _ => End { hidden!() } }
    await_future {} { await ready(hidden!()) => End; }
    await_action {} { await ready(()) => End { hidden!() } }
    await_argument {} { await number = ready(1) => Given(hidden!(number)); }
    await_block {} { await number = ready(1) { goto!(Given(hidden!(number))) } }
    async_block { initial Job; state Job { async { hidden!() } done => End; } } {}
    exit_after_a_run {} { run { goto!(End) } exit { hidden!() } }
}
