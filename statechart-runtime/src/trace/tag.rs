//! What a machine's value stores about its instance.
//!
//! A machine has no destructor, so the recorder never learns that one is gone, and forgets those that
//! it has not seen for long. What must outlast that is here, inline.

#![allow(missing_docs)]

use std::format;

/// The bytes of a name that a tag has room for.
pub(super) const NAME_BYTES: usize = 32;

/// No code runs when a `Copy` machine is copied, so a copy is found out later: each recorded call
/// gives the tag a new `version`, which the recorder also keeps, and a value that then comes with
/// another version is a copy.
#[derive(Copy)]
pub struct Tag {
    /// Zero until the instance is first recorded. A clone has that of its original until then.
    pub(super) instance: u64,
    pub(super) frames: u64,
    pub(super) calls: u64,
    pub(super) version: u32,
    pub(super) is_clone: bool,
    pub(super) is_in_call: bool,
    name_length: Option<u8>,
    name: [u8; NAME_BYTES],
}

impl Tag {
    pub const NEW: Self = Self {
        instance: 0,
        frames: 0,
        calls: 0,
        version: 0,
        is_clone: false,
        is_in_call: false,
        name_length: None,
        name: [0; NAME_BYTES],
    };

    pub(super) fn name(&self) -> Option<&str> {
        str::from_utf8(&self.name[..self.name_length?.into()]).ok()
    }

    /// Of a name that is too long it keeps the start and the end, where names tend to differ.
    pub(super) fn set_name(&mut self, name: &str) {
        if name.len() > NAME_BYTES {
            let half = (NAME_BYTES - "…".len()) / 2;
            let is_boundary = |at: &usize| name.is_char_boundary(*at);
            let head = (0..=half).rfind(is_boundary).unwrap_or(0);
            let tail = (name.len() - half..).find(is_boundary).unwrap_or(0);
            return self.set_name(&format!("{}…{}", &name[..head], &name[tail..]));
        }
        self.name[..name.len()].copy_from_slice(name.as_bytes());
        self.name_length = Some(name.len() as u8);
    }
}

/// The original keeps its instance, whichever of the two is called first.
#[allow(clippy::non_canonical_clone_impl)]
impl Clone for Tag {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            instance: self.instance,
            is_clone: true,
            ..Self::NEW
        }
    }
}
