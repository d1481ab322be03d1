use statechart_runtime::sequence;

fn main() {
    let _ = sequence!(|_: &mut u32| {
        wait!();
        wait!(30);
        wait!(2sec);
        wait!(until);
        step!(true);
        over!(|t| t);
        run!();
        all!(wait!(1s), {});
        race!();
        finally!(1);
    });
    let _ = sequence!(|n: &mut u32| {
        wait!(1.5 frames);
        wait!(*n);
        wait!(until *n);
        step!(|f| f);
    });
}
