//! Finishing a call that a panic or a dropped future cuts short.

/// Calls its function with its value when it is dropped, as it is at the end of a call or with the call's future.
pub struct OnDrop<T, F: FnMut(&mut T)>(pub T, pub F);

impl<T, F: FnMut(&mut T)> Drop for OnDrop<T, F> {
    #[inline]
    fn drop(&mut self) {
        (self.1)(&mut self.0);
    }
}
