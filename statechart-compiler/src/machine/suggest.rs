//! The nearest name to one that is misspelt.

/// Whether `written` could be a slip for `known`.
pub(crate) fn is_near(written: &str, known: &str) -> bool {
    distance(written, known).is_some()
}

fn distance(written: &str, known: &str) -> Option<usize> {
    let allowed = written.chars().count().max(3) / 3;
    if written.len().abs_diff(known.len()) > 4 * allowed {
        return None;
    }
    let distance = strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase());
    (distance <= allowed).then_some(distance)
}

/// The end of a message about an unknown name: the nearest known one, or else `otherwise`.
pub(crate) fn remedy<S: AsRef<str>>(
    written: &str,
    known: impl IntoIterator<Item = S>,
    otherwise: &str,
) -> String {
    let rank = |name: &str| {
        let shortened =
            written.len() >= 3 && (name.starts_with(written) || written.starts_with(name));
        distance(written, name).or(shortened.then_some(usize::MAX))
    };
    known
        .into_iter()
        .filter_map(|name| Some((rank(name.as_ref())?, name)))
        .min_by_key(|(rank, _)| *rank)
        .map_or_else(
            || otherwise.to_owned(),
            |(_, name)| format!("did you mean `{}`?", name.as_ref()),
        )
}
