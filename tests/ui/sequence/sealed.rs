use std::time::Duration;

use statechart_runtime::{Sequence, Status};

struct Mine;

impl Sequence<()> for Mine {
    fn update(&mut self, _: &mut (), _: Duration) -> Status {
        Status::Finished
    }

    fn cancel(&mut self, _: &mut ()) {}
}

fn main() {}
