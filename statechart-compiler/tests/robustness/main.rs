//! Any input to either macro gives an expansion: no panic, and no error without a span.

mod harness;

use harness::{Macro, check, mutate, seeds};

#[test]
fn the_seeds_are_valid() {
    for (which, seed) in seeds() {
        assert_eq!(check(which, &seed), [""; 0], "{seed}");
    }
}

#[test]
fn a_broken_type_keeps_its_span_where_lifetimes_are_renamed() {
    let input = "machine M(world) { events<'e> { Text(&'e str) } state A { defer Text(_); } }";
    let errors = check(Macro::Machine, &input.parse().unwrap());
    assert!(errors[0].contains("expected a type"), "{errors:?}");
}

/// `MUTATIONS=100000` makes a longer search.
fn mutations_expand(which: Macro) {
    let count: usize = std::env::var("MUTATIONS").map_or(150, |count| count.parse().unwrap());
    let seeds = seeds().into_iter().filter(|(of, _)| *of == which);
    let seeds: Vec<_> = seeds.map(|(_, seed)| seed).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for seed in seeds.iter().cycle().take(count) {
        let input = (0..rng.u8(1..4)).fold(seed.clone(), |input, _| mutate(input, &mut rng));
        refused += usize::from(!check(which, &input).is_empty());
    }
    assert!(count / 4 < refused && refused < count, "{refused} refused");
}

#[test]
fn mutated_machines_expand() {
    mutations_expand(Macro::Machine);
}

#[test]
fn mutated_sequences_expand() {
    mutations_expand(Macro::Sequence);
}

/// rust-analyzer types its marker at the cursor, which may be anywhere.
#[test]
fn an_editor_may_complete_anywhere() {
    use statechart_compiler::{Options, machine, sequence};
    let options = Options {
        sequence: true,
        serde: true,
        r#async: true,
        editor: true,
        ..Options::default()
    };
    let mut rng = fastrand::Rng::with_seed(1);
    for (which, seed) in seeds().iter().cycle().take(40) {
        let mut text = seed.to_string();
        let places = Vec::from_iter(text.char_indices().map(|(at, _)| at));
        text.insert_str(rng.choice(places).unwrap(), "raCompletionMarker");
        let Ok(input) = format!("runtime {text}").parse() else {
            continue;
        };
        let output = match which {
            Macro::Machine => machine::expand(input, &options).tokens,
            Macro::Sequence => sequence::expand(input, &options),
        };
        assert!(!output.is_empty(), "{text}");
    }
}
