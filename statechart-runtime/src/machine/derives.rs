//! Bounds whose errors say which derive an inner machine lacks. Generated code cannot declare them, since
//! `#[diagnostic]` is not found under `#![no_implicit_prelude]`.

macro_rules! bounds {
    ($($name:ident: $derived:path, $message:tt;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "put that derive on this inner machine too")]
        pub trait $name {
            const CHECK: () = ();
        }

        #[diagnostic::do_not_recommend]
        impl<T: $derived> $name for T {}
    )*};
}

bounds! {
    DerivesClone: Clone, "`{Self}` is inside a machine that has `#[derive(Clone)]`";
    DerivesCopy: Copy, "`{Self}` is inside a machine that has `#[derive(Copy)]`";
    DerivesPartialEq: PartialEq, "`{Self}` is inside a machine that has `#[derive(PartialEq)]`";
    DerivesEq: Eq, "`{Self}` is inside a machine that has `#[derive(Eq)]`";
    DerivesHash: core::hash::Hash, "`{Self}` is inside a machine that has `#[derive(Hash)]`";
}
