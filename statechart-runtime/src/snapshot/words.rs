//! The keys and statuses of a save. A packed save holds their numbers, so a new one goes last.

/// One of a few strings.
pub trait Word: Copy + 'static {
    /// What it is the key or the value of, for messages.
    const WHAT: &'static str;
    const ALL: &'static [(&'static str, Self)];

    fn number(self) -> usize;

    #[inline]
    fn word(self) -> &'static str {
        Self::ALL[self.number()].0
    }

    #[inline]
    fn parse(word: &str) -> Option<Self> {
        Some(Self::ALL.iter().find(|(known, _)| *known == word)?.1)
    }
}

macro_rules! words {
    ($($name:ident $what:literal { $($variant:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, PartialEq)]
        pub enum $name { $($variant),* }

        impl Word for $name {
            const WHAT: &'static str = $what;
            const ALL: &'static [(&'static str, Self)] = &[$(($word, Self::$variant)),*];

            #[inline]
            fn number(self) -> usize {
                self as usize
            }
        }
    )*};
}

words! {
    MachineKey "a saved machine" {
        Status "status", Last "last", Root "root", Layers "layers", History "history",
        Offers "offers", DoneNext "done_next"
    }
    Status "a machine" {
        Unstarted "unstarted", Running "running", Finished "finished", Stopped "stopped"
    }
    LayerKey "a layer" {
        States "states", Deferred "deferred", Limits "limits", Done "done", Inactive "inactive",
        Changed "changed", DoneSpent "done_spent"
    }
    LimitKey "the limit of a deferred event" { Frames "frames", Time "time" }
    RecordKey "a state's record" {
        Data "data", Frames "frames", Elapsed "elapsed", Timers "timers", Run "run",
        Machine "machine", Previous "previous", Back "back", Ended "async_ended", None "none"
    }
    TimerKey "a timer" { Name "name", Status "status", Left "left", Late "late", Amount "amount" }
    Progress "a timer" { Waiting "waiting", Due "due", Refused "refused", Fired "fired" }
    RunKey "a `run`" { Shape "shape", Values "values", Readable "progress", Packed "3" }
    ThreadKey "a wait" { At "at", Frames "frames", Left "left", Total "total", Owed "owed" }
}
