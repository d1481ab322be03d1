//! Which way each edge runs on the page.

use super::picture::{Edge, NodeId, NodeKind, Picture};

/// An edge as the layout sees it: running down the page.
pub(super) struct Course {
    /// The node in which its label lies.
    pub home: NodeId,
    pub upper: NodeId,
    pub lower: NodeId,
}

pub(super) struct Flow {
    /// One for each edge.
    pub courses: Vec<Course>,
    /// An estimate of each node's row among its siblings.
    rows: Vec<usize>,
}

impl Flow {
    /// Runs edges down from the initial state, and up only where they close a cycle.
    pub fn new(picture: &Picture) -> Self {
        let successors = successors(picture);
        let order = topological_order(picture, &successors);
        let mut position = vec![0; order.len()];
        for (at, &node) in order.iter().enumerate() {
            position[node] = at;
        }
        let mut rows = vec![0; order.len()];
        for &node in &order {
            for &(next, _) in &successors[node] {
                if position[next] > position[node] {
                    rows[next] = rows[next].max(rows[node] + 1);
                }
            }
        }
        let course = |edge: &Edge| {
            let climbs = siblings(picture, edge).is_some_and(|(a, b)| position[a] > position[b]);
            let (upper, lower) = if climbs {
                (edge.to, edge.from)
            } else {
                (edge.from, edge.to)
            };
            let home = picture.home(edge);
            Course { home, upper, lower }
        };
        let courses = picture.edges.iter().map(course).collect();
        Self { courses, rows }
    }

    pub fn rows_passed(&self, picture: &Picture) -> usize {
        let last_row = |level: NodeId| {
            let rows = picture.nodes[level]
                .children
                .iter()
                .map(|&child| self.rows[child]);
            rows.max().unwrap_or(0)
        };
        let mut passed = 0;
        for course in &self.courses {
            for level in course.levels(picture) {
                let row = |end| {
                    picture
                        .child_toward(level, end)
                        .map(|child| self.rows[child])
                };
                let top = row(course.upper).unwrap_or(0);
                let bottom = row(course.lower).unwrap_or_else(|| last_row(level));
                passed += top.abs_diff(bottom).max(1);
            }
        }
        passed
    }
}

impl Course {
    /// The nodes through whose inside it runs.
    pub fn levels(&self, picture: &Picture) -> Vec<NodeId> {
        let inside_home = |end| {
            picture
                .lineage(end)
                .take_while(|&node| node != self.home)
                .skip(1)
        };
        inside_home(self.upper)
            .chain([self.home])
            .chain(inside_home(self.lower))
            .collect()
    }
}

/// The two siblings that are or hold the ends of `edge`.
fn siblings(picture: &Picture, edge: &Edge) -> Option<(NodeId, NodeId)> {
    let home = picture.home(edge);
    picture
        .child_toward(home, edge.from)
        .zip(picture.child_toward(home, edge.to))
}

/// For each node, the siblings that it leads to, and by which edge.
pub(super) fn successors(picture: &Picture) -> Vec<Vec<(NodeId, usize)>> {
    let mut successors = vec![Vec::new(); picture.nodes.len()];
    for (index, edge) in picture.edges.iter().enumerate() {
        if let Some((from, to)) = siblings(picture, edge) {
            successors[from].push((to, index));
        }
    }
    successors
}

/// Every node, the initial marks first.
pub(super) fn starts(picture: &Picture) -> Vec<NodeId> {
    let mut nodes: Vec<NodeId> = (0..picture.nodes.len()).collect();
    nodes.sort_by_key(|&node| picture.nodes[node].kind != NodeKind::Initial);
    nodes
}

/// The reverse of the order in which a depth-first search leaves the nodes.
fn topological_order(picture: &Picture, successors: &[Vec<(NodeId, usize)>]) -> Vec<NodeId> {
    let mut seen = vec![false; successors.len()];
    let mut order = Vec::new();
    for start in starts(picture) {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut path = vec![(start, successors[start].iter())];
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&(next, _)) = rest.find(|(next, _)| !seen[*next]) {
                seen[next] = true;
                path.push((next, successors[next].iter()));
            } else {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
