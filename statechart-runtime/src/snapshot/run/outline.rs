//! Finding a saved wait in a body that has been edited, from the outlines of the two.
//!
//! An outline is a row of tokens: a letter for the kind, mostly four characters of hash, and for a
//! named wait its name in backticks. `docs/save-format.md` lists the kinds.

use core::fmt;

use super::RunSchema;

const STATEMENT: u8 = b'.';
const FINALLY: u8 = b'!';
const IN_FINALLY: u8 = b',';
const FOR: u8 = b'N';
const ARM: u8 = b'|';
const BRANCH: u8 = b'/';
const END: u8 = b')';

#[derive(Clone, Copy)]
pub enum Resumption {
    /// At a wait of the same kind, whose marks are this much greater, with wrapping.
    Shifted(u32),
    /// At a wait of another kind, which has this mark.
    Recast(u32),
    /// A wait has the saved one's name, but cannot take its place.
    Misnamed,
    Nowhere,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: u8,
    hash: &'a str,
    name: &'a str,
    /// Counts from 1, and leaves out plain statements.
    number: u32,
}

impl Token<'_> {
    fn is_statement(self) -> bool {
        matches!(self.kind, STATEMENT | IN_FINALLY)
    }

    fn is_fork(self) -> bool {
        matches!(self.kind, b'A' | b'X')
    }

    fn is_wait(self) -> bool {
        self.is_fork() || self.runs_code() || matches!(self.kind, b'F' | b'T' | b'U')
    }

    fn runs_code(self) -> bool {
        matches!(self.kind, b'S' | b'O' | b'R')
    }

    fn opens(self) -> bool {
        self.is_fork()
            || matches!(
                self.kind,
                b'I' | b'M' | b'L' | b'W' | FOR | b'B' | ARM | BRANCH
            )
    }

    /// A wait for frames or for a time does nothing that could be done twice.
    fn is_counted(self) -> bool {
        !self.hash.is_empty() && !matches!(self.kind, b'F' | b'T')
    }
}

#[derive(Clone, Copy)]
struct Tokens<'a> {
    rest: &'a str,
    number: u32,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let kind = *self.rest.as_bytes().first()?;
        let has_hash = !matches!(kind, b'A' | b'X' | b'I' | b'L' | b'B' | BRANCH | END);
        let (hash, rest) = self
            .rest
            .get(1..)?
            .split_at_checked(4 * usize::from(has_hash))?;
        let (name, rest) = rest
            .strip_prefix('`')
            .map_or(Some(("", rest)), |named| named.split_once('`'))?;
        *self = Self {
            rest,
            number: self.number + u32::from(!matches!(kind, STATEMENT | IN_FINALLY)),
        };
        Some(Token {
            kind,
            hash,
            name,
            number: self.number,
        })
    }
}

impl<'a> Tokens<'a> {
    fn of(outline: &'a str) -> Self {
        Self {
            rest: outline,
            number: 0,
        }
    }

    /// The wait of that number, and what follows it.
    fn wait(mut self, number: u32) -> Option<(Token<'a>, Self)> {
        let token = self
            .by_ref()
            .find(|it| it.number == number)
            .filter(|it| it.is_wait())?;
        Some((token, self))
    }

    /// The rest of the construct that is open, with its end.
    fn inside(self) -> impl Iterator<Item = Token<'a>> {
        self.scan(1usize, |depth, token| {
            *depth =
                depth.checked_sub(1)? + usize::from(token.kind != END) + usize::from(token.opens());
            Some(token)
        })
    }
}

fn shape<'a>(tokens: impl Iterator<Item = Token<'a>>) -> impl Iterator<Item = u8> {
    tokens
        .filter(|token| !token.is_statement())
        .map(|token| token.kind)
}

/// Whether code has moved between the branches of a fork. Each of the two begins inside it.
fn changes_branch<'a>(old: Tokens<'a>, new: Tokens<'a>) -> bool {
    let branches_of = |fork: Tokens<'a>, hash: &'a str| {
        let numbered = fork.inside().scan(0, |branch, token| {
            *branch += usize::from(token.kind == BRANCH);
            Some((*branch, token))
        });
        numbered.filter_map(move |(branch, token)| (token.hash == hash).then_some(branch))
    };
    let falls = |hash, from, to| {
        let count = |fork, branch| branches_of(fork, hash).filter(|&it| it == branch).count();
        branches_of(from, hash).any(|branch| count(from, branch) > count(to, branch))
    };
    let mut counted = old.inside().filter(|token| token.is_counted());
    counted.any(|token| falls(token.hash, old, new) && falls(token.hash, new, old))
}

/// Where a token is, seen from a wait.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// It opens a construct that the wait is in.
    Around,
    Behind,
    /// It is a `finally!` that has been passed, and is yet to run.
    Pending,
    /// It is a wait that a thread stands at, and that has run some of its code.
    UnderWay,
    Ahead,
    /// It is in another arm of an `if` or a `match` that the wait is in.
    Aside,
}

/// An outline, and where each of its threads stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    outline: &'a str,
    marks: &'a [u32],
    /// What is to be added to each mark.
    shift: u32,
}

impl<'a> Place<'a> {
    fn sides(self) -> impl Iterator<Item = (Token<'a>, Side)> {
        let is_marked = move |first, last| {
            self.marks
                .iter()
                .any(|it| (first..=last).contains(&(it.wrapping_add(self.shift) / 2)))
        };
        let mut tokens = Tokens::of(self.outline);
        // `around` counts the open constructs that hold a mark. They are the outermost.
        let (mut side, mut depth, mut around, mut is_aside) = (Side::Behind, 0usize, 0, false);
        core::iter::from_fn(move || {
            let token = tokens.next()?;
            let is_on_path = depth == around;
            let mut own = side;
            if token.opens() {
                depth += 1;
                if is_on_path
                    && is_marked(
                        token.number + 1,
                        tokens.inside().last().map_or(0, |end| end.number),
                    )
                {
                    (around, side, own) = (depth, Side::Behind, Side::Around);
                } else if is_on_path {
                    is_aside = token.kind == ARM;
                }
            } else if !token.is_statement() && is_marked(token.number, token.number) {
                side = Side::Ahead;
                own = if token.runs_code() {
                    Side::UnderWay
                } else {
                    side
                };
            } else if matches!(token.kind, FINALLY | IN_FINALLY)
                && is_on_path
                && side == Side::Behind
            {
                own = Side::Pending;
            }
            own = if is_aside { Side::Aside } else { own };
            if token.kind == END {
                depth = depth.saturating_sub(1);
                around = around.min(depth);
                is_aside &= depth > around;
            }
            Some((token, own))
        })
    }

    /// The kinds of the constructs around the wait, and how many `finally!`s are pending.
    fn surroundings(self) -> (impl Iterator<Item = u8>, usize) {
        let around = self
            .sides()
            .filter_map(|(token, side)| (side == Side::Around).then_some(token.kind));
        (
            around,
            self.sides()
                .filter(|(token, side)| token.kind == FINALLY && *side == Side::Pending)
                .count(),
        )
    }

    /// How often `hash` is behind, pending, under way, ahead and aside.
    fn counts(self, hash: &str) -> [isize; 5] {
        let mut counts = [0; 5];
        for (_, side) in self
            .sides()
            .filter(|(token, _)| token.hash == hash && token.is_counted())
        {
            counts[(side as usize).saturating_sub(1)] += 1;
        }
        counts
    }

    /// Whether each `for` around `new` is the one whose count it would get, which goes by depth.
    fn keeps_loops(self, new: Self) -> bool {
        let loops = |place: Self| {
            let around = place
                .sides()
                .filter(|(token, side)| token.kind == FOR && *side == Side::Around);
            around.map(|(token, _)| token.hash)
        };
        let falls = |hash, from: Self, to: Self| {
            let count = |place: Self| {
                Tokens::of(place.outline)
                    .filter(|it| it.hash == hash)
                    .count()
            };
            count(from) > count(to)
        };
        let is_as_deep = loops(self).count() == loops(new).count();
        let is_rewritten = |old, now| is_as_deep && falls(old, self, new) && falls(now, new, self);
        core::iter::zip(loops(self), loops(new))
            .all(|(old, now)| old == now || is_rewritten(old, now))
    }

    /// Whether to go on at `new` does nothing twice and skips nothing.
    fn fits(self, new: Self) -> bool {
        let ((old_around, old_pending), (new_around, new_pending)) =
            (self.surroundings(), new.surroundings());
        if old_pending != new_pending || !old_around.eq(new_around) {
            return false;
        }
        let counted = || self.sides().filter(|(token, _)| token.is_counted());
        // What is next to the wait comes first, since it rules out most of the waits that do not fit.
        let last_behind = counted()
            .take_while(|(_, side)| *side != Side::Ahead)
            .last();
        let first_ahead = counted().filter(|(_, side)| *side == Side::Ahead).take(2);
        let (mut has_left_path, mut has_joined_path) = (false, false);
        for (token, side) in last_behind.into_iter().chain(first_ahead).chain(counted()) {
            let [before, now] = [self, new].map(|place| place.counts(token.hash));
            let [path @ .., aside]: [isize; 5] =
                core::array::from_fn(|index| now[index] - before[index]);
            let crosses = path.iter().any(|&it| it < 0) && path.iter().any(|&it| it > 0);
            let on_path: isize = path.iter().sum();
            let leaves_path = on_path < 0 && aside > 0;
            has_left_path |= leaves_path;
            has_joined_path |= on_path > 0 && aside < 0;
            // It is another arm if the wait's own is now aside, or if two have changed places.
            let is_other_arm =
                leaves_path && side == Side::Around || has_left_path && has_joined_path;
            if crosses || is_other_arm {
                return false;
            }
        }
        true
    }
}

/// Where a body with the schema `now` goes on from the `marks` in the outline `saved`.
pub fn resume(saved: &str, marks: &[u32], now: &RunSchema) -> Option<Resumption> {
    let number = marks.first()? / 2;
    let (wait, after_wait) = Tokens::of(saved).wait(number)?;
    let is_same_kind = |other: Token, after_other: Tokens| {
        other.kind == wait.kind
            && (!wait.is_fork() || shape(after_wait.inside()).eq(shape(after_other.inside())))
    };
    let shift = |other: u32| other.wrapping_sub(number).wrapping_mul(2);

    let place = |outline, shift| Place {
        outline,
        marks,
        shift,
    };
    let (old, new) = (place(saved, 0), |other| place(now.outline, shift(other)));
    let keeps_parts = |other: u32| {
        let is_reordered = |(_, after)| wait.is_fork() && changes_branch(after_wait, after);
        !Tokens::of(now.outline)
            .wait(other)
            .is_some_and(is_reordered)
            && old.keeps_loops(new(other))
    };

    let id = Alias::unnamed(saved, number);
    let is_its_name = |name: &str| name == wait.name || Alias::parse(name) == Some(id);
    if let Some(&(_, named)) = now
        .names
        .iter()
        .find(|(name, _)| !name.is_empty() && is_its_name(name))
    {
        return Some(match Tokens::of(now.outline).wait(named)? {
            _ if !keeps_parts(named) => Resumption::Misnamed,
            (other, after) if is_same_kind(other, after) => Resumption::Shifted(shift(named)),
            (other, _) if other.is_fork() || other.kind == b'R' => Resumption::Misnamed,
            _ => Resumption::Recast(2 * named),
        });
    }

    let fits = |other: u32| {
        now.threads[0].marks.contains(&(2 * other)) && old.fits(new(other)) && keeps_parts(other)
    };
    if shape(Tokens::of(saved)).eq(shape(Tokens::of(now.outline))) && fits(number) {
        return Some(Resumption::Shifted(0));
    }
    let mut tokens = Tokens::of(now.outline);
    let mut candidates =
        core::iter::from_fn(|| Some((tokens.next()?, tokens))).filter(|&(other, after)| {
            other.hash == wait.hash && is_same_kind(other, after) && fits(other.number)
        });
    let (only, _) = candidates.next()?;
    candidates
        .next()
        .is_none()
        .then_some(Resumption::Shifted(shift(only.number)))
}

/// What a wait must have as its alias to accept a save.
#[derive(Clone, Copy, PartialEq)]
pub enum Alias<'a> {
    Named(&'a str),
    /// A hash of the whole outline, and the wait's number in it. So it accepts no other version's saves.
    Unnamed(u32, u32),
}

/// `None` if there is no wait at `mark`.
pub fn alias(outline: &str, mark: u32) -> Option<Alias<'_>> {
    let (wait, _) = Tokens::of(outline).wait(mark / 2)?;
    Some(if wait.name.is_empty() {
        Alias::unnamed(outline, wait.number)
    } else {
        Alias::Named(wait.name)
    })
}

impl Alias<'_> {
    fn unnamed(outline: &str, number: u32) -> Self {
        Self::Unnamed(
            outline.bytes().fold(0, |hash: u32, byte| {
                hash.wrapping_mul(65_599).wrapping_add(byte.into())
            }),
            number,
        )
    }

    fn parse(text: &str) -> Option<Self> {
        let (hash, number) = text.strip_prefix('#')?.split_once('-')?;
        Some(Self::Unnamed(
            u32::from_str_radix(hash, 16).ok()?,
            number.parse().ok()?,
        ))
    }
}

impl fmt::Display for Alias<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Unnamed(hash, number) => write!(f, "#{hash:x}-{number}"),
        }
    }
}
