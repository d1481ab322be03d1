//! `update_each`: visiting many machines grouped by state, so that the branches are predictable.

/// How many machines are sorted at a time: few enough to stay in the cache until they are visited.
const CHUNK: usize = 2048;

/// The machines of one chunk that are in the same state.
pub struct Group<'a, M> {
    chunk: &'a mut [M],
    first_index: usize,
    members: &'a [u16],
}

impl<M> Group<'_, M> {
    /// Visits the members, all of which pass `is_member`. Asking tells the optimiser their state,
    /// which turns the table lookup in an inlined `visit` into a direct call.
    #[inline(always)]
    pub fn visit(self, is_member: impl Fn(&M) -> bool, visit: &mut impl FnMut(usize, &mut M)) {
        for &member in self.members {
            let member = usize::from(member);
            if let Some(machine) = self
                .chunk
                .get_mut(member)
                .filter(|machine| is_member(machine))
            {
                visit(self.first_index + member, machine);
            }
        }
    }
}

/// Sorts each chunk by `key`, which is below `KEYS`, and hands the groups over in that order.
#[inline]
pub fn update_each<M, const KEYS: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    mut visit: impl FnMut(usize, Group<'_, M>),
) {
    let mut order = [0u16; CHUNK];
    for (number, chunk) in machines.chunks_mut(CHUNK).enumerate() {
        let mut places = [0u16; KEYS];
        for machine in &*chunk {
            places[key(machine)] += 1;
        }
        let mut total = 0;
        for place in &mut places {
            total += core::mem::replace(place, total);
        }
        for (index, machine) in chunk.iter().enumerate() {
            let place = &mut places[key(machine)];
            order[usize::from(*place) % CHUNK] = index as u16;
            *place += 1;
        }
        let mut start = 0;
        for (key, end) in places.into_iter().map(usize::from).enumerate() {
            if start < end {
                let members = &order[start..end];
                visit(
                    key,
                    Group {
                        chunk,
                        first_index: number * CHUNK,
                        members,
                    },
                );
            }
            start = end;
        }
    }
}
