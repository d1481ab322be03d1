//! A machine with everything that a save can hold. The fixtures are of it, so it may only change
//! in ways that keep saves open.

use std::time::Duration;

use statechart_runtime::state_machine;

pub type Log = Vec<String>;

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    pub machine Adventure(log: &mut Log) {
        update(dt: Duration);
        #[derive(Clone, Debug, PartialEq)]
        events { Start, Jump, Fire, Land, Hit, Talk, Leave, Menu, Options, Quit, Die, Coin(u8), Move(i8, i8), Say { text: String } }
        view draw(screen: &mut Log);
        queue 4;
        on_transition(from, to) { log.push(format!("{from} -> {to}")); }

        let coins: u32 = 0;
        every 7 frames { log.push(format!("{coins} coins at {}", frame!())); }
        on Coin(worth) { *coins = coins.wrapping_add(worth.into()); }
        on Move(x, y) { log.push(format!("move {x} {y}")); }
        on Say { text } { log.push(text); }

        state Title { on Start => Level(3); }
        state Level(number: u8) {
            let bonus: Option<u8> = None;
            draw { screen.push(format!("level {number} {bonus:?} {:?}", elapsed!())); }
            exit { log.push(format!("stunned: {}", in_state!(Stunned))); }
            pause { log.push("pause".into()); }
            every 250ms { log.push("tick".into()); }
            after 1.5s { *bonus = Some(1); }
            after 1.5s if in_state!(Air) { *bonus = Some(2); }
            after (u32::from(*number)) frames { log.push("ready".into()); }
            on Menu => push Paused;
            on Die => Over(*number);

            state Alive {
                deep history Resume;
                on Hit => Stunned;
                on Talk => Dialogue;
                state Ground {
                    history Gait;
                    state Idle { after 3 frames => Walk; }
                    state Walk { every (Duration::from_millis(130)) { log.push("step".into()); } }
                    on Jump => Air;
                }
                parallel Air {
                    let height: u32 = 0;
                    execute { *height = height.wrapping_add(1); log.push(format!("height {height}")); }
                    on Options => push Paused;
                    state Motion {
                        state Rising { after 300ms => Falling; on Land => Falling; }
                        final Falling { enter { raise!(AdventureEvent::Coin(1)); } }
                    }
                    state Weapon {
                        let shots: u8 = 2;
                        state Ready { on Fire => Spent { *shots = shots.saturating_sub(1); } }
                        final Spent;
                    }
                    done => Gait;
                }
            }
            state Stunned {
                defer Fire | Coin(_) | Move(..) | Say { .. };
                execute { log.push(format!("stunned from {:?}", previous!())); }
                after 1s => Resume;
                on Talk => Dialogue;
            }
            state Dialogue {
                on Leave => back;
                done => back;
                run {
                    let mut said: u32 = 0;
                    let reply: Option<u8> = None;
                    finally!({ log.push(format!("said {said}, cancelled: {}", cancelled!())); });
                    for line in 0..2 {
                        log.push(format!("line {line}"));
                        said = said.wrapping_add(1);
                        wait!(2 frames);
                    }
                    all!({ over!(0.3s, |t| log.push(format!("fade {t}"))); }, { step!(|f| f >= 2); });
                    race!({ wait!(until *coins % 2 == 1); }, { wait!(0.4s); });
                    log.push(format!("reply {reply:?}"));
                }
            }
        }
        #[overlay]
        state Paused {
            draw { screen.push(format!("paused from {:?}", previous!())); }
            defer Coin(_);
            on Menu => pop;
            on Leave => pop;
            on Quit => clear_to Title;
            on Options => push Settings;
            state Asking { on Fire => Answered { raise!(AdventureEvent::Options); } }
            final Answered;
            done { log.push("answered".into()); }
        }
        state Settings { on Menu | Leave => pop; }
        final Over(pub level: u8) { draw { screen.push(format!("over in {level}")); } }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Update(u64),
    Send(AdventureEvent),
    Stop,
}

impl Step {
    pub fn random(random: &mut fastrand::Rng) -> Self {
        use AdventureEvent::*;
        let text = "hi".into();
        let events = [
            Start,
            Jump,
            Fire,
            Land,
            Hit,
            Talk,
            Leave,
            Menu,
            Options,
            Coin(random.u8(..)),
            Move(1, -2),
            Say { text },
        ];
        match random.u32(..400) {
            0 => Self::Stop,
            1 => Self::Send(Die),
            2..10 => Self::Send(Quit),
            10..200 => Self::Send(random.choice(events).unwrap()),
            _ => Self::Update(random.u64(..300)),
        }
    }

    /// Everything that can be seen of the step.
    pub fn apply(&self, machine: &mut Adventure) -> Log {
        let mut log = Log::new();
        let result = match self {
            Self::Update(ms) => {
                format!("{:?}", machine.update(&mut log, Duration::from_millis(*ms)))
            }
            Self::Send(event) => format!("{:?}", machine.send(&mut log, event.clone())),
            Self::Stop => format!("{:?}", machine.stop(&mut log)),
        };
        machine.draw(&mut log);
        let coins = machine.data::<AdventureData>().map(|data| data.coins);
        log.push(format!(
            "{result} {machine:?} {} {:?} {coins:?}",
            machine.state(),
            machine.next_deadline()
        ));
        log
    }
}

pub fn after(steps: &[Step]) -> Adventure {
    let mut machine = Adventure::unstarted();
    for step in steps {
        step.apply(&mut machine);
    }
    machine
}

/// Three layers, with a history, deferred events and a pending `done`.
pub fn covered() -> Adventure {
    use {AdventureEvent::*, Step::*};
    let text = "hello".into();
    after(&[
        Send(Start),
        Update(900),
        Update(700),
        Send(Jump),
        Send(Fire),
        Send(Hit),
        Update(100),
        Send(Fire),
        Send(Move(1, -2)),
        Send(Say { text }),
        Send(Menu),
        Send(Coin(5)),
        Send(Fire),
    ])
}

/// In the middle of a `run`'s `all!`.
pub fn talking() -> Adventure {
    use {AdventureEvent::*, Step::*};
    let mut steps = vec![Send(Start), Send(Hit), Send(Talk)];
    steps.extend(vec![Update(100); 6]);
    after(&steps)
}

pub fn jumping() -> Adventure {
    use {AdventureEvent::*, Step::*};
    after(&[Send(Start), Send(Jump), Update(100)])
}

pub fn assert_same_future(mut one: Adventure, mut other: Adventure, random: &mut fastrand::Rng) {
    for _ in 0..40 {
        let step = Step::random(random);
        assert_eq!(step.apply(&mut one), step.apply(&mut other), "{step:?}");
    }
}
