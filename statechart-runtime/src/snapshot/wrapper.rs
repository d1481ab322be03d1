//! Recognising serde's own deserializers for `flatten` and for tagged and untagged enums.
//!
//! They stand between a format and a save, and serde offers no way to ask for them. So they are
//! known by the names of their types, and every other deserializer is taken at its word.

/// Whether `D` reads from serde's buffer, which claims to be human-readable whatever filled it.
pub fn is_buffer<D>() -> bool {
    matches!(
        bare_name::<D>(),
        "ContentDeserializer" | "ContentRefDeserializer"
    )
}

/// Whether `D` offers the keys that are left of a struct with `flatten`, whichever field they are of.
pub fn is_flattened<D>() -> bool {
    bare_name::<D>() == "FlatMapDeserializer"
}

fn bare_name<D>() -> &'static str {
    without_path_and_arguments(core::any::type_name::<D>())
}

fn without_path_and_arguments(name: &str) -> &str {
    let path = name.split_once('<').map_or(name, |(path, _)| path);
    path.rsplit_once(':').map_or(path, |(_, name)| name)
}
