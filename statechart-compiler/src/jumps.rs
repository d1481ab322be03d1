//! What both a machine's blocks and a `run` say of a `goto!` or a `?` that cannot stand where it does.

pub(crate) const GOTO_IN_CLOSURE: &str = "`goto!` cannot leave a closure, an `async` block or an inner function; give back a value, and \
     `goto!` outside";

pub(crate) const GOTO_IN_FINALLY: &str =
    "`finally!` cannot hold a `goto!`; move it out of the clean-up";

pub(crate) const QUESTION_MARK_WITHOUT_ERROR_TYPE: &str =
    "`?` needs an error type; declare `error: MyError;` in the machine";
