//! What the compiler reports of `state_machine!`, what it accepts in silence, and its limits.

mod accepted;
mod edges;

#[test]
fn messages() {
    test_support::assert_messages("tests/ui/machine");
}

#[cfg(feature = "async")]
#[test]
fn messages_of_async_machines() {
    test_support::assert_messages("tests/ui/async");
}

#[test]
fn no_message_shows_a_hidden_name() {
    let folders = std::fs::read_dir("tests/ui").unwrap();
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap());
    for path in files.map(|file| file.unwrap().path()) {
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
            let is_hidden =
                |word: &str| word.find(char::is_alphabetic) == Some(2) && word.starts_with("__");
            // rustc names the function around a constant that fails.
            let is_forced = line.contains("evaluation of `_::<impl __");
            assert!(
                is_forced || !words.any(is_hidden),
                "{}: {line}",
                path.display()
            );
        }
    }
}
