//! `update_each`: visiting many machines grouped by state, so that the branches are predictable.

/// How many machines can wait for their group's turn: few enough to still be in the cache then.
const WAITING: usize = 2048;
/// As many machines as a `u16` can tell apart.
const CHUNK: usize = u16::MAX as usize;

/// Some machines of one chunk that are in the same state.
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

/// Deals the machines into a bucket for each `key`, which is below `KEYS`, and hands a bucket over
/// when it is full. That takes one pass where sorting takes two. `KEYS` is at most `WAITING`.
#[inline]
pub fn update_each<M, const KEYS: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    mut visit: impl FnMut(usize, Group<'_, M>),
) {
    let capacity = WAITING / KEYS.next_power_of_two();
    let mut buckets = [0u16; WAITING];
    let mut ends: [u32; KEYS] = core::array::from_fn(|key| (key * capacity) as u32);
    for (number, chunk) in machines.chunks_mut(CHUNK).enumerate() {
        let (mut dealt, mut emptied) = (0, 0);
        // One call of `visit`, so that it is inlined once.
        while emptied < KEYS {
            let full = chunk[dealt..].iter().find_map(|machine| {
                let key = key(machine);
                buckets[ends[key] as usize % WAITING] = dealt as u16;
                ends[key] += 1;
                dealt += 1;
                (ends[key] as usize).is_multiple_of(capacity).then_some(key)
            });
            let key = full.unwrap_or(emptied);
            emptied += usize::from(full.is_none());
            let start = key * capacity;
            let members =
                &buckets[start..core::mem::replace(&mut ends[key], start as u32) as usize];
            visit(
                key,
                Group {
                    chunk,
                    first_index: number * CHUNK,
                    members,
                },
            );
        }
    }
}
