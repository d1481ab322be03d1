use statechart_runtime::sequence;

fn main() {
    let _ = sequence!({});
    let _ = sequence!(|| {});
    let _ = sequence!(|ctx| {});
    let _ = sequence!(|ctx: &u32| {});
    let _ = sequence!(|a: &mut u32, dt, b: &mut u32| {});
    let _ = sequence!(|a: &mut u32, dt: f32| {});
    let _ = sequence!(|a: &mut u32, b: &mut u32| {});
    let _ = sequence!(#[carry] |_: &mut u32| {});
    let _ = sequence!(move(a, a) |_: &mut u32| {});
}
