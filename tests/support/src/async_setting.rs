//! Runs the tests of a plain machine on an async one too.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// The value of a future that never waits.
pub fn at_once<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the future waits"),
    }
}

/// As [`in_every_setting!`](crate::in_every_setting), and with the feature `async` also in an async
/// machine. There `M` has just `new`, `update` and `send`.
#[macro_export]
macro_rules! plain_and_async {
    (
        mod $name:ident;
        machine M($keys:ident: &str) fails with $error:ident;
        root { $($root:tt)* }
        starts [$($start:ident),*]
        body { $($body:tt)* }
        tests { $($tests:tt)* }
    ) => {
        mod $name {
            use super::*;

            $crate::in_every_setting! {
                mod plain;
                machine M($keys: &str) fails with $error;
                root { $($root)* }
                starts [$($start),*]
                body { $($body)* }
                tests { $($tests)* }
            }

            #[cfg(feature = "async")]
            mod asynchronous {
                #![allow(dead_code, unused_imports)]
                use super::*;
                use AsyncEvent::*;

                state_machine! {
                    #[allow(unused)]
                    async machine Async($keys: &str) {
                        error: $error;
                        state Start { $(always if $crate::keys::has($keys, stringify!($start)) => $start;)* }
                        $($body)*
                        $($root)*
                    }
                }

                struct M(Async);

                impl M {
                    fn new(keys: &str) -> Result<Self, $error> {
                        at_once(Async::new(keys)).map(Self)
                    }

                    fn update(&mut self, keys: &str, dt: Duration) -> Result<Status, $error> {
                        at_once(self.0.update(keys, dt))
                    }

                    fn send(&mut self, keys: &str, event: AsyncEvent) -> Result<Outcome<AsyncEvent>, $error> {
                        at_once(self.0.send(keys, event))
                    }
                }

                $($tests)*
            }
        }
    };
}
