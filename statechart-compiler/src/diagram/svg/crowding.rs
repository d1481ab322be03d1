//! Which edges a crowded picture has no room for.

use std::collections::{HashSet, VecDeque};

use crate::diagram::flow::{Flow, starts, successors};
use crate::diagram::picture::{Edge, Picture};
use crate::diagram::text::Text;

/// The most rows that all edges together may pass. The layout's time grows faster than this
/// count, and it runs unoptimised in every build.
const MAX_ROWS_PASSED: usize = 1_200;

/// `picture` with few enough arrows to lay out quickly. Every other edge becomes a line in the
/// state that it leaves.
pub(super) fn thin_out(picture: &Picture) -> Picture {
    let mut optional = optional_edges(picture);
    let mut arrows = optional.len();
    optional.sort_by_key(|&edge| picture.edges[edge].from.abs_diff(picture.edges[edge].to));
    loop {
        let thinned = with_edges_listed(picture, &optional[arrows..]);
        if arrows == 0 || Flow::new(&thinned).rows_passed(&thinned) <= MAX_ROWS_PASSED {
            return thinned;
        }
        arrows = arrows * 2 / 3;
    }
}

/// The edges between named nodes, but for those on a shortest way to each node.
fn optional_edges(picture: &Picture) -> Vec<usize> {
    let successors = successors(picture);
    let mut reached = vec![false; picture.nodes.len()];
    let mut needed = vec![false; picture.edges.len()];
    for start in starts(picture) {
        reached[start] = true;
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for &(next, edge) in &successors[node] {
                if !std::mem::replace(&mut reached[next], true) {
                    needed[edge] = true;
                    queue.push_back(next);
                }
            }
        }
    }
    let can_be_listed = |edge: &Edge| {
        picture.nodes[edge.from].kind.is_state() && !picture.nodes[edge.to].title.whole().is_empty()
    };
    (0..needed.len())
        .filter(|&edge| !needed[edge] && can_be_listed(&picture.edges[edge]))
        .collect()
}

fn with_edges_listed(picture: &Picture, listed: &[usize]) -> Picture {
    let listed: HashSet<&usize> = listed.iter().collect();
    let mut thinned = picture.clone();
    for (index, edge) in std::mem::take(&mut thinned.edges).into_iter().enumerate() {
        if !listed.contains(&index) {
            thinned.edges.push(edge);
            continue;
        }
        let target = &picture.nodes[edge.to];
        let target = target.path.as_deref().unwrap_or(target.title.whole());
        let words = [
            edge.text.as_ref().map(Text::whole),
            Some("→"),
            edge.kind.verb(),
            Some(target),
        ];
        let line = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let mut note = Text::new(&line);
        note.origin = edge.text.as_ref().and_then(|text| text.origin);
        thinned.nodes[edge.from].notes.push(note);
    }
    thinned
}
