//! The root package's build script. It tells the tests how Cargo built them.

fn main() {
    println!("cargo::rerun-if-changed=tests/support/record_build.rs");
    for (given, passed) in [
        ("CARGO_CFG_FEATURE", "SUITE_FEATURES"),
        ("RUSTC", "SUITE_RUSTC"),
    ] {
        let value = std::env::var(given).unwrap();
        println!("cargo::rustc-env={passed}={value}");
    }
}
