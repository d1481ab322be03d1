//! Numbers that cannot be mixed up, and the lists that they index.

use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut, Range};

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an id. It prints as its number, in tokens and in text.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(usize);

        impl crate::machine::ids::Id for $name {
            fn new(index: usize) -> Self {
                Self(index)
            }

            fn index(self) -> usize {
                self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl quote::ToTokens for $name {
            fn to_tokens(&self, tokens: &mut proc_macro2::TokenStream) {
                proc_macro2::Literal::usize_unsuffixed(self.0).to_tokens(tokens);
            }
        }
    };
}
pub(crate) use id;

pub(crate) fn range<I: Id>(indexes: Range<usize>) -> impl DoubleEndedIterator<Item = I> + Clone {
    indexes.map(I::new)
}

/// A list with one `T` for each id of the type `I`.
#[derive(Clone, Debug)]
pub(crate) struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> IdVec<I, T> {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        range(0..self.len())
    }

    pub fn enumerate(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        (self.iter().enumerate()).map(|(index, item)| (I::new(index), item))
    }

    /// The id that the next `push` gives.
    pub fn next_id(&self) -> I {
        I::new(self.len())
    }

    pub fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.len() - 1)
    }

    pub fn map<U>(&self, mut each: impl FnMut(I, &T) -> U) -> IdVec<I, U> {
        let items = self.enumerate().map(|(id, item)| each(id, item));
        IdVec(items.collect(), PhantomData)
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I: Id, T> Index<I> for IdVec<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for IdVec<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<'a, I, T> IntoIterator for &'a IdVec<I, T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
