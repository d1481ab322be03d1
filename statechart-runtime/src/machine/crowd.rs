//! `update_each`: visiting many machines grouped by state, so that the branches are predictable.

/// How many machines are grouped at a time: few enough to stay in the cache from group to group.
const CHUNK: usize = 1024;
/// Ends a list, by being past the end of any chunk.
const END: u16 = u16::MAX;

/// The machines of one chunk that are in the same state.
pub struct Group<'a, M> {
    chunk: &'a mut [M],
    first_index: usize,
    first: u16,
    /// For each machine, the next of its group.
    next: &'a mut [u16; CHUNK],
}

impl<M> Group<'_, M> {
    /// Visits the members for which `is_member` holds, which is all of them.
    #[inline(always)]
    pub fn visit(self, is_member: impl Fn(&M) -> bool, visit: &mut impl FnMut(usize, &mut M)) {
        let mut member = usize::from(self.first);
        while let Some((machine, &next)) = self.chunk.get_mut(member).zip(self.next.get(member)) {
            if is_member(machine) {
                visit(self.first_index + member, machine);
            }
            member = next.into();
        }
    }

    /// Visits members whose `leaves_of` are all `leaves`.
    ///
    /// The optimiser puts `visit` in line here, since nothing else calls it. Where `leaves` is a
    /// constant it then puts this in line too, and keeps only the code for that state.
    #[inline]
    pub fn visit_in<L: Copy + PartialEq>(
        self,
        leaves: L,
        leaves_of: impl Fn(&M) -> L,
        visit: &mut impl FnMut(usize, &mut M),
    ) {
        self.visit(|machine| leaves_of(machine) == leaves, visit);
    }

    /// Visits members that may differ, each as a group of its own, so that `visit` keeps its one caller.
    #[inline]
    pub fn visit_singly<L: Copy + PartialEq>(
        self,
        leaves_of: impl Fn(&M) -> L + Copy,
        visit: &mut impl FnMut(usize, &mut M),
    ) {
        let mut first = self.first;
        while let Some(machine) = self.chunk.get(usize::from(first)) {
            let leaves = leaves_of(machine);
            let next = core::mem::replace(&mut self.next[usize::from(first)], END);
            let single = Group {
                chunk: self.chunk,
                first,
                next: self.next,
                ..self
            };
            single.visit_in(leaves, leaves_of, visit);
            first = next;
        }
    }
}

/// Links the machines of each chunk into a list for each `key`, which is below `KEYS`. That takes
/// one pass where sorting takes two, and unlike dealing into buckets, no store has to wait for its
/// address.
#[inline]
pub fn update_each<M, const KEYS: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    mut visit: impl FnMut(usize, Group<'_, M>),
) {
    let mut next = [END; CHUNK];
    for (number, chunk) in machines.chunks_mut(CHUNK).enumerate() {
        let mut firsts = [END; KEYS];
        for (member, (machine, next)) in chunk.iter().zip(&mut next).enumerate().rev() {
            *next = core::mem::replace(&mut firsts[key(machine)], member as u16);
        }
        for (key, first) in firsts.into_iter().enumerate() {
            let group = Group {
                chunk,
                first_index: number * CHUNK,
                first,
                next: &mut next,
            };
            visit(key, group);
        }
    }
}
