//! One expansion for each way to dispatch an event, and one of `sequence!`, printed to be read. A change
//! to the emitters shows here as a diff.
use proc_macro2::TokenStream;
use quote::quote;
use statechart_compiler::Options;

fn items(tokens: TokenStream) -> syn::File {
    syn::parse2(tokens).unwrap()
}

fn expand(machine: TokenStream) -> String {
    let options = Options {
        r#async: true,
        ..Options::default()
    };
    let tokens = statechart_compiler::machine::expand(quote!(runtime #machine), &options).tokens;
    prettyplease::unparse(&items(tokens))
}

/// The function `react`, which holds the table, without the items that every machine has.
fn dispatch(machine: TokenStream) -> String {
    let whole = expand(machine);
    let is_wanted = |line: &&str| {
        [
            "fn react",
            "fn step_regions",
            "fn handler_",
            "fn row_",
            "fn transition_",
            "fn next_transition",
            "fn each_row",
        ]
        .iter()
        .any(|name| line.trim_start().starts_with(name))
    };
    let mut lines = whole.lines();
    let mut kept = Vec::new();
    while let Some(head) = lines.find(is_wanted) {
        kept.push(head);
        kept.extend(lines.by_ref().take_while(|line| *line != "        }"));
        kept.push("        }");
    }
    kept.join("\n")
}

#[test]
fn machine() {
    insta::assert_snapshot!(expand(quote! {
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
}

#[test]
fn jumps() {
    insta::assert_snapshot!(dispatch(quote! {
        machine M { events { Go, Back } state A { on Go => B; } state B { on Back => A; } }
    }));
}

#[test]
fn one_column() {
    insta::assert_snapshot!(dispatch(quote! {
        machine M { events: char; on 'q' => A; state A { on 'b' => B; } state B; }
    }));
}

#[test]
fn columns_by_path() {
    insta::assert_snapshot!(dispatch(quote! {
        machine M { events: Key; state A { on Key::Up => B {} } state B { on Key::Digit(0) {} } }
    }));
}

#[test]
fn indexed_cells() {
    // Too many cells to read by constants.
    insta::assert_snapshot!(dispatch(quote! {
        machine M { events { A, B, C, D, E, F } state S { on A {} } state T; state U; }
    }));
}

#[test]
fn shared_handlers() {
    // The transitions are too many to fuse.
    let blocks = std::iter::repeat_n(quote!(goto!(A);), 1025);
    insta::assert_snapshot!(dispatch(quote! {
        machine M {
            events { Go }
            on Go => A;
            state A { exit { leave(); } on Go if ready() => B; }
            state B { execute { #(#blocks)* } }
        }
    }));
}

#[test]
fn branches() {
    insta::assert_snapshot!(dispatch(quote! {
        machine M {
            events { Go }
            parallel P {
                state Left { state A { exit { leave(); } on Go => B; } state B; }
                state Right { state C { on Go if near() => D { turn(); } } state D; }
            }
        }
    }));
}

#[test]
fn regions() {
    // Too many regions for branches.
    insta::assert_snapshot!(dispatch(quote! {
        machine M {
            events { Go }
            parallel P {
                state Left { state A { exit { leave(); } on Go => B; } state B; }
                state Middle { state C { on Go if near() => D { turn(); } } state D { enter { arrive(); } } }
                state Right { on Go if ready() { count(); } }
                state Fourth;
                state Fifth;
            }
        }
    }));
}

#[test]
fn awaiting() {
    insta::assert_snapshot!(dispatch(quote! {
        async machine M { events { Go } state A { on Go => B { open().await; } } state B; }
    }));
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
