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
