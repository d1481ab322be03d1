//! Random bodies of guards, macros and attributes, as text that is also a plain function's body.

use fastrand::Rng;

pub const PRELUDE: &str = r#"
thread_local!(static LOG: std::cell::RefCell<String> = Default::default());
fn log(entry: impl std::fmt::Display) { LOG.with_borrow_mut(|log| *log += &format!("{entry} ")); }
/// Differs from call to call, and is the same in two runs that have logged the same.
fn roll() -> usize { LOG.with_borrow(|log| log.len() * 7 / 3 % 5) }

struct Guard(u32);
impl Drop for Guard { fn drop(&mut self) { log(format!("-{}", self.0)); } }
fn renew(guard: Guard) -> Guard { guard }

macro_rules! bump { ($name:ident) => { $name += 1 } }
macro_rules! show { ($value:expr) => { log($value); } }
macro_rules! times { ($count:expr, $body:block) => { for _ in 0..$count $body } }
macro_rules! unless { ($test:expr, $jump:expr) => { if !$test { $jump } } }
macro_rules! count_matches { ($first:expr, $second:expr) => { $first + $second } }

macro_rules! compare { ($seed:literal, $body:tt) => {
    let mut sequence = sequence!(|_: &mut ()| $body);
    while sequence.update(&mut (), Default::default()).is_running() { log("|"); }
    let lowered = LOG.take();
    macro_rules! wait { (1 frame) => { log("|") } }
    (|| $body)();
    assert_eq!(lowered, LOG.take(), "seed {}", $seed);
} }
"#;

/// The body may capture each of these, so a local that is lost shows as a wrong number.
const NUMBERS: [&str; 3] = ["a", "b", "c"];

pub fn case(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        tags: 0,
    };
    let body = generator.block(2, false);
    format!(
        "let (a, b, c) = (11usize, 12usize, 13usize);
         compare!({seed}, {{ let T = 20usize; let mut _g = Guard(0); {body} }});"
    )
}

struct Generator {
    rng: Rng,
    tags: u32,
}

impl Generator {
    fn block(&mut self, depth: u32, in_loop: bool) -> String {
        let length = self.rng.u32(3..5 + 3 * depth);
        (0..length)
            .map(|_| self.statement(depth, in_loop) + "\n")
            .collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> String {
        self.tags += 1;
        let tag = self.tags;
        let [name, other] = [(); 2].map(|()| NUMBERS[self.rng.usize(..NUMBERS.len())]);
        let jump = ["break", "continue"][self.rng.usize(..2)];
        let kind = self.rng.u32(..if depth == 0 { 21 } else { 27 });
        let mut inner = |is_loop: bool| self.block(depth - 1, in_loop || is_loop);
        match kind {
            0..=3 => "wait!(1 frame);".into(),
            4..=5 => format!("let {name} = {other} % 7 + roll();"),
            6 => format!("let mut {name} = roll(); bump!({name});"),
            7 => format!("{{ wait!(1 frame); #[cfg(any())] let {name} = 99; log({name}); }}"),
            8 => format!("{{ #[cfg(any())] let {name} = 99; log({name}); }}"),
            9 => format!("show!({name});"),
            10 => format!("log(count_matches!(T, {name}));"),
            11 => format!(r#"log(format!("{{{{{{{name}:}}>{other}$}}"));"#),
            12 => format!("let mut _g = Guard({tag});"),
            13 => "_g = renew(_g);".into(),
            14 => format!("drop(_g); _g = Guard({tag});"),
            15 => "_ = _g;".into(),
            16 => format!("let _maybe{tag}; if roll() < 3 {{ _maybe{tag} = Guard({tag}); }}"),
            17 => format!(
                "let g = Guard({tag}); for _ in 0..2 {{ log(g.0); wait!(1 frame); }} if roll() < 3 {{ drop(g) }} else {{ renew(g); }}"
            ),
            18 => format!("times!(3, {{ log({name}); if roll() < 3 {{ break; }} }});"),
            19 if in_loop => format!("unless!(roll() > 1, {jump});"),
            19 => format!("log({name});"),
            20 => format!("let (_pair, {name}) = (Guard({tag}), roll());"),
            21 => format!("{{ {} }}", inner(false)),
            22 => format!(
                "if roll() < 3 {{ {} }} else {{ {} }}",
                inner(false),
                inner(false)
            ),
            23 => format!(
                "if let Some(T) = roll().checked_sub(1) {{ {} }}",
                inner(false)
            ),
            24 => format!("match Guard({tag}) {{ _arm => {{ {} }} }}", inner(false)),
            _ => format!("for {name} in 0..3usize {{ {} }}", inner(true)),
        }
    }
}
