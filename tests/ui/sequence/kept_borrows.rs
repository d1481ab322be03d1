use statechart_runtime::sequence;

fn main() {
    let _ = sequence!(|list: &mut Vec<u32>| {
        let first = &list[0];
        wait!(1 frame);
        println!("{first}");
    });
    let _ = sequence!(|_: &mut ()| {
        let owner = String::new();
        let view = &owner;
        wait!(1 frame);
        println!("{view}");
    });
}
