//! Tests compare a log: `>A` is the `enter` of `A`, `<A` its `exit`, and `-a` the drop of `a`.

use std::cell::RefCell;

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn log(entry: impl ToString) {
    LOG.with_borrow_mut(|log| log.push(entry.to_string()));
}

/// What has been logged since the last call.
pub fn logged() -> String {
    LOG.take().join(" ")
}

/// Logs `-name` when dropped.
pub struct Noisy(pub &'static str);

impl Noisy {
    pub fn touch(&self) {
        log(self.0);
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        log(format!("-{}", self.0));
    }
}

/// Checks what the call that gave `value` has logged.
#[track_caller]
pub fn logs<T>(value: T, expected: &str) -> T {
    assert_eq!(logged(), expected);
    value
}

/// Forgets what the call that gave `value` has logged.
pub fn quietly<T>(value: T) -> T {
    logged();
    value
}

/// Logs the moment at which `value` is evaluated.
pub fn noted<T>(entry: &str, value: T) -> T {
    log(entry);
    value
}

/// The log of each of `count` calls, with `|` between them.
pub fn each<T>(count: usize, mut call: impl FnMut() -> T) -> String {
    let mut log_of_call = |_| {
        call();
        logged()
    };
    let logs: Vec<_> = (0..count).map(&mut log_of_call).collect();
    logs.join("|")
}
