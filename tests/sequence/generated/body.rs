//! Random sequence bodies, and their Rust text.

use std::fmt::{self, Display, Formatter};

use fastrand::Rng;

/// Few, so that they shadow each other often.
const NAMES: [char; 3] = ['a', 'b', 'c'];

pub type Block = Vec<Statement>;

/// `(name + now + offset) % 7`, where `now` is the number of the update.
#[derive(Clone, Copy)]
pub struct Value {
    pub name: Option<char>,
    pub offset: u32,
}

pub enum Statement {
    Let(char, Value),
    Assign(char, Value),
    /// Names the local only inside a format string.
    Log(u32, Option<char>),
    Frames(Value),
    Millis(u32),
    Until(Value),
    Step(u32, Value),
    Over(u32, u32),
    Run(u32, u32),
    Finally(u32, Option<char>),
    Nested(Block),
    If(Value, Block, Block),
    /// Binds the value in its second arm, if that is 2 or more.
    Match(Value, Block, char, Block),
    For(char, u32, Block),
    /// Ends with a wait, so that it cannot spin.
    While(Value, Block),
    All(Vec<Block>),
    Race(Vec<Block>),
    /// Taken if the value is below 2.
    Leave(Value, Exit),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// With the depth of the loop.
    Break(usize),
    Continue(usize),
    Return,
}

pub struct Generator {
    rng: Rng,
    scope: Vec<char>,
    /// Whether each open loop is a `for`, which cannot spin on `continue`.
    loops: Vec<bool>,
    tags: u32,
}

impl Generator {
    pub fn body(seed: u64) -> Block {
        let mut generator = Self {
            rng: Rng::with_seed(seed),
            scope: Vec::new(),
            loops: Vec::new(),
            tags: 0,
        };
        generator.block(3, None)
    }

    fn block(&mut self, depth: u32, bound: Option<char>) -> Block {
        let outer = self.scope.len();
        self.scope.extend(bound);
        let length = self.rng.u32(depth..3 + 2 * depth);
        let block = (0..length).map(|_| self.statement(depth)).collect();
        self.scope.truncate(outer);
        block
    }

    fn name(&mut self) -> Option<char> {
        self.rng.choice(&self.scope).copied()
    }

    fn value(&mut self) -> Value {
        Value {
            name: self.name(),
            offset: self.rng.u32(0..7),
        }
    }

    fn loop_body(&mut self, depth: u32, bound: Option<char>) -> Block {
        self.loops.push(bound.is_some());
        let body = self.block(depth, bound);
        self.loops.pop();
        body
    }

    fn statement(&mut self, depth: u32) -> Statement {
        use Statement::*;
        self.tags += 1;
        let tag = self.tags;
        let value = self.value();
        let name = self.name();
        let fresh = NAMES[self.rng.usize(..NAMES.len())];
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 17 } else { 25 }) {
            0..=2 => {
                self.scope.push(fresh);
                Let(fresh, value)
            }
            3..=4 => name.map_or(Log(tag, None), |name| Assign(name, value)),
            5..=6 => Log(tag, name),
            7 => Frames(value),
            8 => Millis(self.rng.u32(0..6) * 50),
            9 => Until(value),
            10 => Step(tag, value),
            11 => Over(tag, self.rng.u32(0..6) * 50),
            12 => Run(tag, self.rng.u32(0..3)),
            13..=14 => Finally(tag, name),
            15..=16 => match self.rng.choice(0..self.loops.len()) {
                Some(at) if self.loops[at] && self.rng.bool() => Leave(value, Exit::Continue(at)),
                Some(at) if self.rng.u8(..4) > 0 => Leave(value, Exit::Break(at)),
                _ if depth < 3 => Leave(value, Exit::Return),
                _ => Log(tag, name),
            },
            17 => Nested(self.block(inner, None)),
            18..=19 => If(value, self.block(inner, None), self.block(0, None)),
            20 => Match(
                value,
                self.block(0, None),
                fresh,
                self.block(inner, Some(fresh)),
            ),
            21 => For(
                fresh,
                self.rng.u32(0..4),
                self.loop_body(inner, Some(fresh)),
            ),
            22 => {
                let mut body = self.loop_body(inner, None);
                body.push(Millis(0));
                While(value, body)
            }
            kind => {
                let branches = (0..self.rng.u8(1..4)).map(|_| self.block(inner, None));
                let branches = branches.collect();
                if kind == 23 {
                    All(branches)
                } else {
                    Race(branches)
                }
            }
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name = self.name.unwrap_or('0');
        write!(out, "(({name} + w.now + {}) % 7)", self.offset)
    }
}

/// A block inside this many loops.
pub struct Source<'a>(pub &'a [Statement], pub usize);

impl Display for Source<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let loops = self.1;
        let same = |it| Source(it, loops);
        let deeper = |it| Source(it, loops + 1);
        let shown = |name: &Option<char>| name.map_or(String::new(), |it| format!("{{{it}}}"));
        let list = |branches: &[Block]| -> String {
            branches
                .iter()
                .map(|it| format!("{},", Source(it, loops)))
                .collect()
        };
        writeln!(out, "{{")?;
        for statement in self.0 {
            use Statement::*;
            let text = match statement {
                Let(name, value) => format!("let mut {name}: u32 = {value};"),
                Assign(name, value) => format!("{name} = {value};"),
                Log(tag, name) => format!(r#"w.log += &format!("{tag}={} ");"#, shown(name)),
                Frames(value) => format!("wait!({value} % 3 frames);"),
                Millis(millis) => format!("wait!({millis}ms);"),
                Until(value) => format!("wait!(until {value} < 4);"),
                Step(tag, value) => format!(
                    r#"step!(|f| {{ w.log += &format!("{tag}@{{f}} "); f > {value} % 3 }});"#
                ),
                Over(tag, millis) => {
                    format!(r#"over!({millis}ms, |t| w.log += &format!("{tag}~{{t:.2}} "));"#)
                }
                Run(tag, frames) => format!("run!(inner({tag}, {frames}));"),
                Finally(tag, name) => format!(
                    r#"finally!({{ w.log += &format!("{tag}={}:{{}} ", cancelled!()); }});"#,
                    shown(name)
                ),
                Nested(block) => same(block).to_string(),
                If(value, yes, no) => format!("if {value} < 4 {} else {}", same(yes), same(no)),
                Match(value, low, name, high) => {
                    format!(
                        "match {value} {{ 0 | 1 => {} mut {name} => {} }}",
                        same(low),
                        same(high)
                    )
                }
                For(name, count, body) => {
                    format!(
                        "'l{loops}: for mut {name} in 0..{count}u32 {}",
                        deeper(body)
                    )
                }
                While(value, body) => format!("'l{loops}: while {value} < 5 {}", deeper(body)),
                All(branches) => format!("all!({});", list(branches)),
                Race(branches) => format!("race!({});", list(branches)),
                Leave(value, exit) => {
                    let exit = match *exit {
                        Exit::Break(at) if at + 1 == loops => "break".into(),
                        Exit::Break(at) => format!("break 'l{at}"),
                        Exit::Continue(at) => format!("continue 'l{at}"),
                        Exit::Return => "return".into(),
                    };
                    format!("if {value} < 2 {{ {exit}; }}")
                }
            };
            writeln!(out, "{text}")?;
        }
        write!(out, "}}")
    }
}
