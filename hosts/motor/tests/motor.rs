use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use embedded_hal::{digital, pwm};
use statechart_motor::MotorEvent::{Reset, Speed};
use statechart_motor::{IoError, Micros, Motor, MotorState, Pins, by_hand};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Access {
    Read(&'static str),
    Brake(bool),
    Duty(u16),
}
use Access::{Brake, Duty};

type Log = Rc<RefCell<Vec<Access>>>;

/// Any of the four pins. It logs each access, also one that fails.
struct Mock {
    log: Log,
    name: &'static str,
    low: bool,
    broken: bool,
}

impl Mock {
    fn access<E>(&self, access: Access, error: E) -> Result<(), E> {
        self.log.borrow_mut().push(access);
        if self.broken { Err(error) } else { Ok(()) }
    }
}

impl digital::ErrorType for Mock {
    type Error = digital::ErrorKind;
}

impl digital::InputPin for Mock {
    fn is_high(&mut self) -> Result<bool, Self::Error> {
        Ok(!self.is_low()?)
    }

    fn is_low(&mut self) -> Result<bool, Self::Error> {
        self.access(Access::Read(self.name), digital::ErrorKind::Other)?;
        Ok(self.low)
    }
}

impl digital::OutputPin for Mock {
    fn set_high(&mut self) -> Result<(), Self::Error> {
        self.access(Brake(false), digital::ErrorKind::Other)
    }

    fn set_low(&mut self) -> Result<(), Self::Error> {
        self.access(Brake(true), digital::ErrorKind::Other)
    }
}

impl pwm::ErrorType for Mock {
    type Error = pwm::ErrorKind;
}

impl pwm::SetDutyCycle for Mock {
    fn max_duty_cycle(&self) -> u16 {
        100
    }

    fn set_duty_cycle(&mut self, duty: u16) -> Result<(), Self::Error> {
        self.access(Duty(duty), pwm::ErrorKind::Other)
    }
}

type Rig = Pins<Mock, Mock, Mock, Mock>;

fn rig() -> Rig {
    let log = Log::default();
    let mock = |name| Mock {
        log: log.clone(),
        name,
        low: false,
        broken: false,
    };
    Pins {
        emergency_stop: mock("emergency_stop"),
        overload: mock("overload"),
        brake: mock("brake"),
        pwm: mock("pwm"),
    }
}

/// What was written since the last call.
fn writes(rig: &Rig) -> Vec<Access> {
    let mut log = rig.pwm.log.take();
    log.retain(|access| matches!(access, Brake(_) | Duty(_)));
    log
}

const MS: u32 = 1000;

thread_local! {
    /// It wraps while the first brake releases.
    static COUNTER: Cell<u32> = const { Cell::new(u32::MAX - 20 * MS) };
}

/// Lets `micros` pass, and reads the counter.
fn after(micros: u32) -> Micros {
    COUNTER.set(COUNTER.get().wrapping_add(micros));
    Micros(COUNTER.get())
}

fn run(motor: &mut Motor, rig: &mut Rig, milliseconds: u32) {
    for _ in 0..milliseconds {
        motor.update(rig, after(MS)).unwrap();
    }
}

fn turning() -> (Motor, Rig) {
    let (mut motor, mut rig) = (Motor::unstarted(), rig());
    motor.send(&mut rig, after(0), Speed(12)).unwrap();
    run(&mut motor, &mut rig, 80);
    assert_eq!(motor.state(), MotorState::Steady);
    assert_eq!(writes(&rig), [Brake(false), Duty(5), Duty(10), Duty(12)]);
    (motor, rig)
}

#[test]
fn the_brake_gets_its_whole_time_from_a_command_between_updates() {
    let (mut motor, mut rig) = (Motor::unstarted(), rig());
    run(&mut motor, &mut rig, 1);
    motor.send(&mut rig, after(9 * MS), Speed(12)).unwrap();
    motor.update(&mut rig, after(50 * MS - 1)).unwrap();
    assert_eq!(motor.state(), MotorState::Releasing);
    motor.update(&mut rig, after(1)).unwrap();
    assert_eq!(motor.state(), MotorState::Ramping);
}

#[test]
fn it_ramps_down_before_it_brakes() {
    let (mut motor, mut rig) = turning();
    motor.send(&mut rig, after(0), Speed(0)).unwrap();
    run(&mut motor, &mut rig, 31);
    assert_eq!(motor.state(), MotorState::Idle);
    assert_eq!(
        writes(&rig),
        [Duty(7), Duty(2), Duty(0), Duty(0), Brake(true)]
    );
}

#[test]
fn an_emergency_stop_acts_at_once_and_lasts_until_it_is_released_and_reset() {
    let (mut motor, mut rig) = turning();
    rig.emergency_stop.low = true;
    run(&mut motor, &mut rig, 1);
    assert_eq!(writes(&rig), [Duty(0), Brake(true)]);
    assert!(!motor.send(&mut rig, after(0), Reset).unwrap().is_handled());

    rig.emergency_stop.low = false;
    run(&mut motor, &mut rig, 10_000);
    assert!(
        !motor
            .send(&mut rig, after(0), Speed(50))
            .unwrap()
            .is_handled()
    );
    assert_eq!(motor.state(), MotorState::Halted);
    motor.send(&mut rig, after(0), Reset).unwrap();
    assert_eq!(motor.state(), MotorState::Idle);
    assert_eq!(writes(&rig), []);
}

#[test]
fn an_unreadable_button_brakes_even_if_the_power_cannot_be_cut() {
    let (mut motor, mut rig) = turning();
    (rig.emergency_stop.broken, rig.pwm.broken) = (true, true);
    assert_eq!(motor.update(&mut rig, after(MS)), Err(IoError::Pwm));
    assert_eq!(motor.state(), MotorState::Halted);
    assert_eq!(writes(&rig), [Duty(0), Brake(true)]);
}

#[test]
fn an_unreadable_button_halts_the_motor_and_refuses_a_reset() {
    let (mut motor, mut rig) = turning();
    rig.emergency_stop.broken = true;
    run(&mut motor, &mut rig, 10);
    assert_eq!(writes(&rig), [Duty(0), Brake(true)]);
    assert!(!motor.send(&mut rig, after(0), Reset).unwrap().is_handled());
    assert_eq!(motor.state(), MotorState::Halted);
}

#[test]
fn an_unreadable_overload_sensor_is_reported_and_the_motor_goes_on() {
    let (mut motor, mut rig) = turning();
    rig.overload.broken = true;
    assert_eq!(motor.update(&mut rig, after(MS)), Err(IoError::Overload));
    assert_eq!(motor.state(), MotorState::Steady);
}

#[test]
fn a_brake_that_will_not_release_keeps_the_power_off() {
    let (mut motor, mut rig) = (Motor::unstarted(), rig());
    rig.brake.broken = true;
    assert_eq!(
        motor.send(&mut rig, after(0), Speed(50)).err(),
        Some(IoError::Brake)
    );
    run(&mut motor, &mut rig, 100);
    assert_eq!(motor.state(), MotorState::Idle);
    assert_eq!(writes(&rig), [Brake(false)]);
}

#[test]
fn an_overload_stops_the_motor_for_two_seconds() {
    let (mut motor, mut rig) = turning();
    rig.overload.low = true;
    run(&mut motor, &mut rig, 2000);
    assert_eq!(writes(&rig), [Duty(0), Brake(true)]);
    assert_eq!(motor.state(), MotorState::Cooling);
    run(&mut motor, &mut rig, 1);
    assert_eq!(motor.state(), MotorState::Idle);
}

#[test]
fn a_failing_power_stage_does_not_starve_the_timeout() {
    let mut rig = rig();
    let mut motor = Motor::unstarted();
    motor.send(&mut rig, after(0), Speed(50)).unwrap();
    run(&mut motor, &mut rig, 50);
    rig.pwm.broken = true;
    for _ in 0..500 {
        assert_eq!(motor.state(), MotorState::Ramping);
        assert_eq!(motor.update(&mut rig, after(10 * MS)), Err(IoError::Pwm));
    }
    assert_eq!(motor.state(), MotorState::Halted);
}

#[test]
fn the_controller_written_by_hand_behaves_the_same() {
    let mut moves = BTreeSet::new();
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut machine, mut by_hand) = (Motor::unstarted(), by_hand::Motor::unstarted());
        let mut rig = rig();
        let log = rig.pwm.log.clone();
        for step in 0..1000 {
            for input in [&mut rig.emergency_stop, &mut rig.overload] {
                input.low = random.u8(..100) == 0;
                input.broken = random.u8(..100) == 0;
            }
            rig.brake.broken = random.u8(..10) == 0;
            rig.pwm.broken = random.u8(..10) == 0;

            let (before, place) = (machine.state(), format!("seed {seed}, step {step}"));
            let is_command = random.u8(..8) == 0;
            if is_command {
                let speed = random.choice([0, 0, 3, 20, 100, 101, 255]).unwrap();
                let reset = random.u8(..4) == 0;
                let event = || if reset { Reset } else { Speed(speed) };
                let now = after(random.u32(..30) * MS);
                let ours = machine.send(&mut rig, now, event()).map(|o| o.is_handled());
                let ours = (ours, log.take());
                let theirs = by_hand.send(&mut rig, now, event()).map(|o| o.is_handled());
                assert_eq!(ours, (theirs, log.take()), "{place}");
            } else {
                let now = after(match random.u8(..50) {
                    0 => u32::MAX / 2,
                    1..=3 => random.u32(..6000) * MS,
                    4..=25 => random.u32(..=10) * MS,
                    _ => random.u32(..30 * MS),
                });
                let ours = (machine.update(&mut rig, now).map(drop), log.take());
                assert_eq!(ours, (by_hand.update(&mut rig, now), log.take()), "{place}");
            }
            assert_eq!(machine.state(), by_hand.state(), "{place}");
            // A command can follow its update's transition with one of its own.
            if !is_command && machine.state() != before {
                moves.insert((before, machine.state()));
            }
        }
    }
    // Every transition of an update: 5 to `Halted`, 3 to `Cooling` and 5 others.
    assert_eq!(moves.len(), 13, "{moves:?}");
}
