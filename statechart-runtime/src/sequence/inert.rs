//! Which values a wait may drop early, and the types by which rustc checks that.
//!
//! Generated code ties a [`Tag`] to a value's type. In code that never runs, it then takes the type
//! apart, and has a constant drop each part that is not [`Inert`]. rustc refuses a constant that
//! would run a destructor, and its error shows the name of the type, which says the remedy.
//!
//! Where two methods here have one name, rustc calls the first whose bounds hold, going by `Deref`.

#![allow(missing_docs, reason = "only `Inert` is public API")]

use core::marker::PhantomData;
use core::ops::Deref;

/// Marks a type whose destructor only frees memory, so that a wait may drop it early.
///
/// A wait drops each value in scope that is not used later, unless its name starts with `_`. Such a
/// value must be inert, or the body does not build. A type without a destructor needs no mark.
///
/// ```
/// use statechart_runtime::{sequence, traits::Inert};
///
/// struct Line { text: String }
/// impl Inert for Line {}
///
/// let _ = sequence!(|said: &mut String| {
///     let line = Line { text: "Hello.".into() };
///     said.push_str(&line.text);
///     wait!(1s);
/// });
/// ```
pub trait Inert {}

/// A standard type that is inert if what it holds is.
pub trait Container {
    /// What it holds, at the front of the list `Tail`.
    type Contents<Tail>;
}

macro_rules! inert {
    ($($ty:ty),*) => { $(impl Inert for $ty {})* };
}

macro_rules! list {
    () => { Tail };
    ($head:ident $($rest:ident)*) => { ($head, list!($($rest)*)) };
}

macro_rules! containers {
    ($([$($part:ident),* $(; $length:ident)?] $ty:ty,)*) => {$(
        impl<$($part: Inert,)* $(const $length: usize)?> Inert for $ty {}
        impl<$($part,)* $(const $length: usize)?> Container for $ty {
            type Contents<Tail> = list!($($part)*);
        }
    )*};
}

impl<T: ?Sized> Inert for &T {}
impl<T: ?Sized> Inert for &mut T {}
inert!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
inert!(f32, f64, bool, char, (), core::time::Duration);
containers! {
    [T] Option<T>, [T, E] Result<T, E>, [T; N] [T; N], [T; N] core::array::IntoIter<T, N>,
    [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D),
    [A, B, C, D, E] (A, B, C, D, E), [A, B, C, D, E, F] (A, B, C, D, E, F),
    [T] core::cell::Cell<T>, [T] core::cell::RefCell<T>, [T] core::cell::OnceCell<T>,
    [I] core::iter::Enumerate<I>, [I] core::iter::Rev<I>, [I] core::iter::Skip<I>,
    [I] core::iter::Take<I>, [A, B] core::iter::Zip<A, B>, [A, B] core::iter::Chain<A, B>,
    [I, F] core::iter::Map<I, F>, [I, F] core::iter::Filter<I, F>,
}

#[cfg(feature = "alloc")]
const _: () = {
    use alloc::borrow::{Cow, ToOwned};
    use alloc::collections::*;
    use alloc::{boxed::Box, ffi::CString, string, vec};

    inert!(string::String, string::FromUtf8Error, Box<str>, CString);
    containers! {
        [T] Box<T>, [T] Box<[T]>, [T] vec::Vec<T>, [T] vec::IntoIter<T>, [T] VecDeque<T>,
        [T] vec_deque::IntoIter<T>, [T] LinkedList<T>, [T] BinaryHeap<T>, [T] BTreeSet<T>,
        [T] btree_set::IntoIter<T>, [K, V] BTreeMap<K, V>, [K, V] btree_map::IntoIter<K, V>,
    }
    impl<B: ToOwned<Owned: Inert> + ?Sized> Inert for Cow<'_, B> {}
    impl<B: ToOwned + ?Sized> Container for Cow<'_, B> {
        type Contents<Tail> = (B::Owned, Tail);
    }
};

#[cfg(feature = "std")]
const _: () = {
    use std::collections::{HashMap, HashSet, hash_map, hash_set};

    inert!(
        std::path::PathBuf,
        std::ffi::OsString,
        std::hash::RandomState
    );
    containers! {
        [K, V, S] HashMap<K, V, S>, [K, V] hash_map::IntoIter<K, V>,
        [T, S] HashSet<T, S>, [T] hash_set::IntoIter<T>,
    }
};

/// Stands for the type `T`, and holds nothing.
pub struct Tag<T>(AnyTag<T>);
pub struct AnyTag<T>(PhantomData<fn(T) -> T>);

/// Ties `tag` to a temporary. Unlike a call, a struct expression leaves the lifetimes of
/// temporaries as they are.
pub struct Temporary<T> {
    pub value: T,
    pub tag: Tag<T>,
}

impl<T> Tag<T> {
    pub const NEW: Self = Self(AnyTag(PhantomData));

    pub fn tie(&self, _: &T) {}

    pub fn value(&self) -> T {
        unreachable!("only code that never runs asks for a tag's value")
    }

    /// Gives `value` back, whose borrows must then last until [`Self::release`].
    #[inline(always)]
    pub const fn hold(&self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub const fn release(self) {}

    pub fn parts(&self) -> Parts<(T, ()), ()> {
        Parts::NEW
    }
}

/// Defines methods that give one tag for some types, and another for all the rest.
macro_rules! filters {
    ($($name:ident: [$([$($generics:tt)*] $ty:ty),*] => $then:ty, $otherwise:ty;)*) => {$(
        $(#[allow(drop_bounds)]
        impl<$($generics)*> Tag<$ty> {
            pub fn $name(&self) -> Tag<$then> { Tag::NEW }
        })*
        impl<T> AnyTag<T> {
            pub fn $name(&self) -> Tag<$otherwise> { Tag::NEW }
        }
    )*};
}

filters! {
    if_it_implements_drop: [[T: Drop] T] => T, ();
    unless_iterable: [[T: IntoIterator] T] => (), T;
    unless_iterator: [[T: Iterator] T] => (), T;
    unless_option_or_result: [[T] Option<T>, [T, E] Result<T, E>] => (), T;
}

impl<T> Deref for Tag<T> {
    type Target = AnyTag<T>;

    fn deref(&self) -> &AnyTag<T> {
        &self.0
    }
}

/// The list `Todo` of the parts of a type that are still to be sorted, and those that are not inert.
pub struct Parts<Todo, Others>(ContainerParts<Todo, Others>);
pub struct ContainerParts<Todo, Others>(OtherParts<Todo, Others>);
pub struct OtherParts<Todo, Others>(PhantomData<(Todo, Others)>);

impl<Todo, Others> Parts<Todo, Others> {
    const NEW: Self = Self(ContainerParts(OtherParts(PhantomData)));

    pub fn are(&self, _: Tag<(Others, Todo)>) {}
}

impl<Head: Inert, Tail, Others> Parts<(Head, Tail), Others> {
    pub fn sort(&self) -> Parts<Tail, Others> {
        Parts::NEW
    }
}

impl<Head: Container, Tail, Others> ContainerParts<(Head, Tail), Others> {
    pub fn sort(&self) -> Parts<Head::Contents<Tail>, Others> {
        Parts::NEW
    }
}

impl<Head, Tail, Others> OtherParts<(Head, Tail), Others> {
    pub fn sort(&self) -> Parts<Tail, (Head, Others)> {
        Parts::NEW
    }
}

impl<Others> Parts<(), Others> {
    pub fn sort(&self) -> Self {
        Parts::NEW
    }
}

impl<Todo, Others> Deref for Parts<Todo, Others> {
    type Target = ContainerParts<Todo, Others>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Todo, Others> Deref for ContainerParts<Todo, Others> {
    type Target = OtherParts<Todo, Others>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// It may hold a `T`, for all that rustc can see.
#[expect(non_camel_case_types, reason = "the name is read as a sentence")]
pub struct a_wait_would_drop_this_early_so_use_drop_or_a_block_or_an_underscore_name_or_impl_Inert<
    T,
>(Option<T>);

pub type Dropped<T> =
    a_wait_would_drop_this_early_so_use_drop_or_a_block_or_an_underscore_name_or_impl_Inert<T>;

impl<T> Dropped<T> {
    pub const fn nothing() -> Self {
        Self(None)
    }

    pub const fn tag(&self) -> Tag<T> {
        Tag::NEW
    }
}
