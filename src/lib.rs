//! Runs the Rust examples of the manual as tests.

#[cfg(all(doctest, feature = "async"))]
#[doc = include_str!("../docs/async.md")]
mod asynchronous {}

#[cfg(doctest)]
#[doc = include_str!("../docs/composing.md")]
mod composing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnostics.md")]
mod diagnostics {}

#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../docs/lua.md")]
mod lua {}

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../docs/save-format.md")]
mod save_format {}

#[cfg(doctest)]
#[doc = include_str!("../docs/sequences.md")]
mod sequences {}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/recipes.md")]
mod recipes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/errors.md")]
mod errors {}

#[cfg(doctest)]
#[doc = include_str!("../docs/formatting.md")]
mod formatting {}

#[cfg(doctest)]
#[doc = include_str!("../docs/machines.md")]
mod machines {}

#[cfg(doctest)]
#[doc = include_str!("../docs/scenes.md")]
mod scenes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/statecharts.md")]
mod statecharts {}

#[cfg(doctest)]
#[doc = include_str!("../docs/time.md")]
mod time {}

#[cfg(all(doctest, feature = "trace"))]
#[doc = include_str!("../docs/tracing.md")]
mod tracing {}

#[cfg(all(doctest, feature = "explore", feature = "serde"))]
#[doc = include_str!("../docs/exploring.md")]
mod exploring {}

#[cfg(all(doctest, feature = "explore", feature = "serde"))]
#[doc = include_str!("../docs/tutorial.md")]
mod tutorial {}
