//! Prints tables, a line as soon as it is measured.

/// Starts a table.
pub fn header(columns: &[&str]) {
    println!("\n| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn line(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

pub fn verdict(ratio: f64, target: f64) -> &'static str {
    if ratio <= target { "yes" } else { "**no**" }
}

/// The least of some measurements: noise only ever adds to one.
pub fn best(samples: impl IntoIterator<Item = f64>) -> f64 {
    samples.into_iter().fold(f64::INFINITY, f64::min)
}

pub fn comparison_header() {
    header(&[
        "work", "against", "ours", "theirs", "ratio", "range", "at most", "holds",
    ]);
}

/// Our times and another's, taken in turns.
pub struct Comparison<'a> {
    pub work: &'a str,
    pub against: &'a str,
    pub ours: &'a [f64],
    pub theirs: &'a [f64],
    pub unit: &'a str,
    pub target: Option<f64>,
}

impl Comparison<'_> {
    pub fn print(&self) {
        let (ours, theirs) = bests(self.ours, self.theirs);
        let ratio = ours / theirs;
        let (low, high) = self.range();
        line(&[
            self.work,
            self.against,
            &format!("{ours:.2} {}", self.unit),
            &format!("{theirs:.2} {}", self.unit),
            &format!("{ratio:.3}"),
            &format!("{low:.2}–{high:.2}"),
            &self
                .target
                .map_or_else(String::new, |target| target.to_string()),
            self.target.map_or("", |target| verdict(ratio, target)),
        ]);
    }

    /// The lowest and highest ratio that a fifth of the run gives on its own.
    fn range(&self) -> (f64, f64) {
        let fifth = self.ours.len().div_ceil(5);
        let parts = self.ours.chunks(fifth).zip(self.theirs.chunks(fifth));
        parts.fold((f64::INFINITY, 0.0), |(low, high), (ours, theirs)| {
            let (ours, theirs) = bests(ours, theirs);
            (low.min(ours / theirs), high.max(ours / theirs))
        })
    }
}

fn bests(ours: &[f64], theirs: &[f64]) -> (f64, f64) {
    (best(ours.iter().copied()), best(theirs.iter().copied()))
}
