//! The inline storage behind the queues and the stack.

/// Up to `N` values, packed at the front so that equal lists compare equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct List<T, const N: usize> {
    items: [Option<T>; N],
    len: u16,
}

impl<T, const N: usize> Default for List<T, N> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T, const N: usize> List<T, N> {
    pub const EMPTY: Self = Self {
        items: [const { None }; N],
        len: 0,
    };

    #[inline]
    pub const fn new() -> Self {
        Self::EMPTY
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        let len = self.len as usize;
        if len < N { len } else { N }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        N == 0 || self.len == 0
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len as usize >= N
    }

    /// Hands `item` back if the list is full.
    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), T> {
        if self.is_full() {
            return Err(item);
        }
        self.items[self.len as usize] = Some(item);
        self.len += 1;
        Ok(())
    }

    /// Hands `item` back if the list is full.
    #[inline]
    pub fn insert(&mut self, index: usize, item: T) -> Result<(), T> {
        let len = self.len();
        self.push(item)?;
        for at in (index..len).rev() {
            self.items.swap(at, at + 1);
        }
        Ok(())
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn remove(&mut self, index: usize) -> Option<T> {
        let (mut at, mut item) = (self.len(), None);
        self.len -= (at > index) as u16;
        while at > index {
            at -= 1;
            item = core::mem::replace(&mut self.items[at], item);
        }
        item
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        if self.is_empty() {
            return None;
        }
        let last = self.len() - 1;
        self.len -= 1;
        self.items[last].take()
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut index = 0;
        while let Some(item) = self.get(index) {
            if keep(item) {
                index += 1;
            } else {
                self.remove(index);
            }
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.items.get(index)?.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.items.get_mut(index)?.as_mut()
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.items[..self.len()].iter().flatten()
    }

    #[inline]
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        let len = self.len();
        self.items[..len].iter_mut().flatten()
    }
}
