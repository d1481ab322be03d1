//! Sets of the times that timers have left, in whole nanoseconds.

/// A timer after a step: the index of one before it, plus a constant. Index 0 stands for zero.
pub type Source = (usize, i128);

const UNBOUNDED: i128 = i128::MAX / 4;

fn plus(a: i128, b: i128) -> i128 {
    let is_bounded = a.max(b) < UNBOUNDED;
    if is_bounded { a + b } else { UNBOUNDED }
}

/// The bit of a timer in a set of them. A set that stands still always has index 0.
pub fn has(set: u64, index: usize) -> bool {
    set >> index & 1 == 1
}

/// The tightest upper bound on each difference of two timers. It is never empty.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Zone {
    pub size: usize,
    bounds: Vec<i128>,
}

fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..size * size).map(move |at| (at / size, at % size))
}

/// Each timer that stands still, with each that runs.
fn mixed(size: usize, still: u64) -> impl Iterator<Item = (usize, usize)> + Clone {
    pairs(size).filter(move |&(i, j)| has(still, i) && !has(still, j))
}

impl Zone {
    fn from_fn(size: usize, bound: impl Fn(usize, usize) -> i128) -> Self {
        let bounds = pairs(size).map(|(i, j)| bound(i, j)).collect();
        Self { size, bounds }
    }

    pub fn everything(size: usize) -> Self {
        Self::from_fn(size, |i, j| if i == j { 0 } else { UNBOUNDED })
    }

    pub fn point(times: &[i128]) -> Self {
        Self::from_fn(times.len(), |i, j| times[i] - times[j])
    }

    pub fn bound(&self, i: usize, j: usize) -> i128 {
        self.bounds[i * self.size + j]
    }

    /// The part where timer `i` less timer `j` is at most `most`.
    fn limit(self, i: usize, j: usize, most: i128) -> Option<Self> {
        if most >= self.bound(i, j) {
            return Some(self);
        }
        let through = |a, b| plus(plus(self.bound(a, i), most), self.bound(j, b));
        let tightest = |a, b| self.bound(a, b).min(through(a, b));
        (through(j, j) >= 0).then(|| Self::from_fn(self.size, tightest))
    }

    /// The part where a timer has just run out, or else has yet to.
    pub fn with_timer(self, index: usize, is_due: bool) -> Option<Self> {
        let (least, most) = if is_due { (0, 0) } else { (1, UNBOUNDED) };
        self.limit(index, 0, most)?.limit(0, index, -least)
    }

    pub fn includes(&self, other: &Self) -> bool {
        let mut bounds = self.bounds.iter().zip(&other.bounds);
        self.size == other.size && bounds.all(|(own, its)| own >= its)
    }

    pub fn meet(self, other: &Self) -> Option<Self> {
        pairs(self.size).try_fold(self, |zone, (i, j)| zone.limit(i, j, other.bound(i, j)))
    }

    pub fn minus(self, other: &Self) -> Vec<Self> {
        let mut outside = Vec::new();
        pairs(self.size).try_fold(self, |zone, (i, j)| {
            let most = other.bound(i, j);
            if most < zone.bound(i, j) {
                outside.extend(zone.clone().limit(j, i, -most - 1));
            }
            zone.limit(i, j, most)
        });
        outside
    }

    pub fn image(&self, sources: &[Source]) -> Self {
        Self::from_fn(sources.len(), |i, j| {
            let (i, j) = (sources[i], sources[j]);
            plus(self.bound(i.0, j.0), i.1 - j.1)
        })
    }

    /// All times of `size` timers whose image is in this zone, and at which just those in `due` run out.
    pub fn preimage(&self, sources: &[Source], size: usize, due: u64) -> Option<Self> {
        let all = pairs(self.size).try_fold(Self::everything(size), |zone, (i, j)| {
            let most = plus(self.bound(i, j), sources[j].1 - sources[i].1);
            zone.limit(sources[i].0, sources[j].0, most)
        })?;
        (1..size).try_fold(all, |zone, index| zone.with_timer(index, has(due, index)))
    }

    /// What any wait leads to while the timers in `still` stand still, or with `!still` what leads here.
    pub fn later(mut self, still: u64) -> Self {
        mixed(self.size, still).for_each(|(i, j)| self.bounds[i * self.size + j] = UNBOUNDED);
        self
    }

    /// Whether [`Self::later`] adds no other times. It may where still timers are tied to several that run.
    pub fn waits_exactly(&self, still: u64) -> bool {
        let sum = |a, b, c, d| plus(self.bound(a, b), self.bound(c, d));
        let holds = |(i, j), (k, l)| sum(i, k, l, j) <= sum(i, j, l, k);
        mixed(self.size, still).all(|a| mixed(self.size, still).all(|b| holds(a, b)))
    }

    /// The shortest wait that brings `times` here, in the largest of `units` that can.
    pub fn wait_from(&self, times: &[i128], still: u64, units: &[i128]) -> Option<i128> {
        let (mut least, mut most) = (0, u64::MAX.into());
        for (i, j) in mixed(self.size, still) {
            least = i128::max(least, times[j] - times[i] - self.bound(j, i));
            most = i128::min(most, times[j] - times[i] + self.bound(i, j));
        }
        let mut waits = units.iter().map(|unit| (least + unit - 1) / unit * unit);
        waits.find(|&wait| wait <= most)
    }
}
