use statechart_runtime::sequence;

fn main() {
    let gift = String::new();
    let _ = sequence!(|bag: &mut Vec<String>| {
        wait!(1 frame);
        bag.push(gift);
    });
}
