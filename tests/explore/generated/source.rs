//! Writes two random machines, whose times are a few milliseconds.

use fastrand::Rng;

struct Writer {
    random: Rng,
    last_number: u32,
    items: String,
}

const DERIVE: &str = "#[allow(unused)] #[derive(Clone, PartialEq, Eq, Hash)]";

/// The items of a module, with a function `start`.
pub fn pair(seed: u64) -> String {
    let mut writer = Writer {
        random: Rng::with_seed(seed),
        last_number: 0,
        items: String::new(),
    };
    let (has_stack, has_clock) = (seed.is_multiple_of(2), seed % 3 == 1);
    let mut first = writer.children([2, 0, 1, 2][seed as usize % 4], has_stack);
    if has_stack {
        let time = writer.time();
        first += &format!("state Cover {{ after {time} => pop; on Event::B => pop; }}");
    }
    // Each timer multiplies the states, so only some pairs have a second machine that does anything.
    let second = match seed % 4 {
        1 | 2 => format!(
            "state Idle {{ on Event::B => Busy; }} state Busy {{ after {} => Idle {{ {} }} }}",
            writer.time(),
            writer.effect()
        ),
        _ => "state Idle;".into(),
    };
    let carry = if seed % 3 == 2 { "#[carry_time]" } else { "" };
    let (parameter, time, now, later) = match has_clock {
        true => (", now: Duration", "clock now;", ", now", "now + dt"),
        false => ("", "update(dt: Duration);", "", "dt"),
    };
    format!(
        "use crate::*;
        {}
        state_machine! {{ {DERIVE} {carry} machine First(bits: &mut Bits{parameter}) {{ {time} events: Event; queue 1; {first} }} }}
        state_machine! {{ {DERIVE} machine Second(bits: &mut Bits) {{ update(dt: Duration); events: Event; queue 1; {second} }} }}
        impl Subject for First {{
            fn send(&mut self, bits: &mut Bits, now: Duration, event: Event) {{ First::send(self, bits{now}, event); }}
            fn update(&mut self, bits: &mut Bits, now: Duration, dt: Duration) {{ First::update(self, bits, {later}); }}
        }}
        impl Subject for Second {{
            fn send(&mut self, bits: &mut Bits, now: Duration, event: Event) {{ Second::send(self, bits, event); }}
            fn update(&mut self, bits: &mut Bits, now: Duration, dt: Duration) {{ Second::update(self, bits, dt); }}
        }}
        pub fn start() -> World<impl Subject, impl Subject> {{
            let (mut bits, now) = (Bits::default(), Duration::ZERO);
            World {{ first: First::new(&mut bits{now}), second: Second::new(&mut bits), bits, now }}
        }}",
        writer.items
    )
}

impl Writer {
    fn number(&mut self) -> u32 {
        self.last_number += 1;
        self.last_number
    }

    fn time(&mut self) -> String {
        format!("{}ms", self.random.u32(1..5))
    }

    fn effect(&mut self) -> &'static str {
        let effects = [
            "bits.flag ^= true;",
            "bits.flag = false;",
            "bits.mail = true;",
            "",
        ];
        self.random.choice(effects).unwrap()
    }

    /// Two states that lead to each other.
    fn children(&mut self, room: u32, may_push: bool) -> String {
        let [one, other] = [(); 2].map(|()| format!("S{}", self.number()));
        self.state(&one, &other, room, may_push) + &self.state(&other, &one, room / 2, may_push)
    }

    fn state(&mut self, name: &str, sibling: &str, room: u32, may_push: bool) -> String {
        let (time, effect, number) = (self.time(), self.effect(), self.number());
        let mut rules = match self.random.u32(..5) {
            0 => format!("after {time} => {sibling}; on Event::A => reenter {name};"),
            1 => format!(
                "after {time} if bits.flag => {sibling}; after {} {{ {effect} }}",
                self.time()
            ),
            2 => format!("every {time} {{ {effect} }} on Event::A if !bits.flag => {sibling};"),
            3 => format!(
                "defer Event::B for {time}; after {} => {sibling};",
                self.time()
            ),
            _ => format!(
                "on Event::B => {sibling}; after (Duration::from_millis(1 + 2 * bits.flag as u64)) {{ {effect} }}"
            ),
        };
        if may_push && !rules.contains("Event::B") {
            rules += "on Event::B => push Cover;";
        }
        let mut keyword = "state";
        let contents = match self.random.u32(..2 + 2 * room) {
            0 => String::new(),
            1 => format!("run {{ {} {} }}", self.wait(true), self.wait(false)),
            2 => {
                let body = self.children(0, false);
                let header = "update(dt: Duration); events: Event; queue 1;";
                self.items += &format!(
                    "state_machine! {{ {DERIVE} machine I{number}(bits: &mut Bits) {{ {header} {body} }} }}"
                );
                format!(
                    "machine inner: I{number}(bits) {{ update(dt); events {{ Event::A => Event::A }} }}"
                )
            }
            3 => format!(
                "initial H{number}; history H{number}; {}",
                self.children(0, false)
            ),
            _ => {
                keyword = "parallel";
                let left = self.children(0, false);
                let right = format!("every {} {{ {} }}", self.time(), self.effect());
                format!("state L{number} {{ {left} }} state R{number} {{ {right} }}")
            }
        };
        format!("{keyword} {name} {{ {rules} {contents} }}\n")
    }

    fn wait(&mut self, may_nest: bool) -> String {
        let (time, effect, number) = (self.time(), self.effect(), self.number());
        match self.random.u32(..if may_nest { 4 } else { 1 }) {
            0 => format!("wait!({time}); {effect}"),
            1 => format!(
                "race!({{ {} }}, {{ {} }});",
                self.wait(false),
                self.wait(false)
            ),
            2 => format!(
                "all!({{ {} }}, {{ {} }});",
                self.wait(false),
                self.wait(false)
            ),
            _ => {
                let body = self.wait(false);
                self.items += &format!(
                    "sequence! {{ {DERIVE} fn named_{number}() |bits: &mut Bits| {{ {body} }} }}"
                );
                format!("run!(named_{number}(), bits);")
            }
        }
    }
}
