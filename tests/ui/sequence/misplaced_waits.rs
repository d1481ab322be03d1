use statechart_runtime::sequence;

fn main() {
    let _ = sequence!(|n: &mut u32| {
        *n = if *n > 0 { wait!(1 frame); 1 } else { 2 };
        (0..3).for_each(|_| wait!(1s));
        step!(|_| { wait!(1s); true });
        finally!({ wait!(1s); });
        let Some(_) = n.checked_add(1) else { wait!(1s); return };
        #[cfg(test)]
        wait!(1s);
    });
}
