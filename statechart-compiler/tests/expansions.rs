//! One expansion of each macro, printed to be read. A change to the emitters shows here as a diff.

use proc_macro2::TokenStream;
use quote::quote;
use statechart_compiler::Options;

fn items(tokens: TokenStream) -> syn::File {
    syn::parse2(tokens).unwrap()
}

#[test]
fn machine() {
    let file = items(
        statechart_compiler::machine::expand(
            quote! {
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
            },
            &Options::default(),
        )
        .tokens,
    );
    insta::assert_snapshot!(prettyplease::unparse(&file));
}

#[test]
fn sequence() {
    let expression = statechart_compiler::sequence::expand(
        quote! {
            runtime
            |actor: &mut Actor| {
                let home = actor.x;
                step!(|f| { actor.x += 1; f == 10 });
                wait!(until actor.is_called());
                actor.x = home;
            }
        },
        &Options::default(),
    );
    let file = items(quote!(fn errand() -> impl Sequence<Actor> { #expression }));
    insta::assert_snapshot!(prettyplease::unparse(&file));
}
