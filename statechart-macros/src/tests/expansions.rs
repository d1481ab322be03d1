//! One expansion of each macro, printed to be read. A change to the emitters shows here as a diff.

use proc_macro2::TokenStream;
use quote::quote;

fn items(tokens: TokenStream) -> syn::File {
    syn::parse2(tokens).unwrap()
}

#[test]
fn machine() {
    let mut file = items(crate::machine::expand(quote! {
        runtime
        machine Turnstile(coins: &mut u32) {
            events { Coin(u32), Push }
            state Locked {
                on Coin(value) if value > 0 => Open { *coins += value; }
            }
            state Open {
                on Push => Locked;
                after 300 frames => Locked;
            }
        }
    }));
    if cfg!(feature = "diagrams") {
        // The feature appends two items, whose texts have snapshots of their own.
        file.items.truncate(file.items.len() - 2);
    }
    insta::assert_snapshot!(prettyplease::unparse(&file));
}

#[test]
fn sequence() {
    let expression = crate::sequence::closure::expand(quote! {
        runtime
        |actor: &mut Actor| {
            let home = actor.x;
            step!(|f| { actor.x += 1; f == 10 });
            wait!(until actor.is_called());
            actor.x = home;
        }
    });
    let file = items(quote!(fn errand() -> impl Sequence<Actor> { #expression }));
    insta::assert_snapshot!(prettyplease::unparse(&file));
}
