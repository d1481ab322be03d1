//! Where everything goes. graphlay arranges the children of one state at a time, innermost state
//! first, and this file frames each result.
//!
//! graphlay can nest by itself, but it runs edges through titles, leaves too little room for a
//! loop's label, and cannot keep regions in a row.

use std::collections::{BTreeMap, BTreeSet};

use graphlay::{
    Direction, Effort, GraphBuilder, LayoutError, LayoutOptions, Point, PortHint, PortSides,
    RankConstraint, Rect, Shape, Side, Size,
};

use super::measure::{self, INSET};
use crate::diagram::flow::{Course, Flow};
use crate::diagram::picture::{NodeId, NodeKind, Picture, ROOT};

/// The space between a state's border and what it holds.
const PADDING: f64 = 16.0;
const PORT_GAP: f64 = 16.0;
/// graphlay keeps an edge's end within this share of a border, around its middle.
const PORT_REACH: f64 = 0.9;
/// When edges pass more rows than this, the layout trades crossings for time.
const MANY_ROWS: usize = 120;
/// Above this, it trades width too.
const VERY_MANY_ROWS: usize = 400;

pub(super) struct Drawing {
    pub frames: Vec<Frame>,
    pub routes: Vec<Route>,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub rect: Rect,
    /// How far from the left border the heading starts, to be clear of edges.
    pub heading_offset: f64,
}

#[derive(Clone, Default)]
pub(super) struct Route {
    pub points: Vec<Point>,
    pub label: Option<Rect>,
}

/// The inside of one node.
#[derive(Default)]
struct Level {
    children: Vec<(NodeId, Rect)>,
    labels: Vec<(usize, Rect)>,
    /// The parts of edges, each running downward.
    pieces: Vec<(usize, Vec<Point>)>,
    /// For each edge that meets the top or bottom border, the side and the `x`.
    gates: BTreeMap<usize, (Side, f64)>,
    /// The node's own border, in the same coordinates.
    frame: Frame,
}

struct Layout<'a> {
    picture: &'a Picture,
    courses: Vec<Course>,
    levels: Vec<Level>,
    options: LayoutOptions,
}

pub(super) fn lay_out(picture: &Picture) -> Result<Drawing, LayoutError> {
    let flow = Flow::new(picture);
    let options = options(flow.rows_passed(picture));
    let courses = flow.courses;
    let mut edges_in = vec![Vec::new(); picture.nodes.len()];
    for (edge, course) in courses.iter().enumerate() {
        for level in course.levels(picture) {
            edges_in[level].push(edge);
        }
    }
    let mut layout = Layout {
        picture,
        courses,
        levels: picture.nodes.iter().map(|_| Level::default()).collect(),
        options,
    };
    for (node, edges) in edges_in.iter().enumerate().rev() {
        layout.levels[node] = layout.level(node, edges)?;
    }
    Ok(layout.assemble())
}

fn options(rows_passed: usize) -> LayoutOptions {
    let mut options = LayoutOptions::layered_default();
    options.direction = Direction::TopBottom;
    options.routing.bundle_parallel = false;
    options.routing.port_sides = PortSides::FacingOnly;
    options.routing.lane_gap = 14.0;
    options.spacing.layer_gap = 22.0;
    options.spacing.node_gap = 22.0;
    options.spacing.dummy_gap = 16.0;
    options.spacing.isolated_gap = 20.0;
    options.spacing.isolated_max_columns = 6;
    options.spacing.port_gap = PORT_GAP;
    options.spacing.stub = 12.0;
    if rows_passed > MANY_ROWS {
        options.effort = Effort::Fast;
    }
    if rows_passed > VERY_MANY_ROWS {
        options.coords.placement = graphlay::CrossPlacement::BrandesKoepf;
    }
    options
}

impl Layout<'_> {
    fn level(&self, node: NodeId, edges: &[usize]) -> Result<Level, LayoutError> {
        let mut level = Level::default();
        if self.picture.nodes[node].children.is_empty() {
            level.frame.rect = rect(0.0, 0.0, self.leaf_size(node));
            return Ok(level);
        }
        level = match self.row_of_regions(node, edges) {
            Some(row) => row,
            None => self.layers(node, edges)?,
        };
        self.enclose(node, &mut level);
        Ok(level)
    }

    /// Wide enough for the edges that end there.
    fn leaf_size(&self, node: NodeId) -> Size {
        let size = measure::leaf(&self.picture.nodes[node]);
        let ends = |course: &Course| [course.upper, course.lower].map(|end| end == node);
        let count = |wanted| self.courses.iter().filter(|it| ends(it) == wanted).count();
        let below = count([true, false]) + 2 * count([true, true]);
        let ports = (count([false, true]).max(below) as f64 - 1.0) * PORT_GAP / PORT_REACH;
        Size::new(size.width.max(ports + INSET), size.height)
    }

    /// The regions of a `parallel` side by side, if edges only pass through on their way in or out.
    fn row_of_regions(&self, node: NodeId, edges: &[usize]) -> Option<Level> {
        let regions = &self.picture.nodes[node].children;
        let passes = |edge: &usize| {
            self.courses[*edge].home != node
                && regions
                    .iter()
                    .any(|&region| self.levels[region].gates.contains_key(edge))
        };
        if self.picture.nodes[node].kind != NodeKind::Parallel || !edges.iter().all(passes) {
            return None;
        }
        let mut level = Level::default();
        let heights = regions
            .iter()
            .map(|&region| self.levels[region].frame.rect.height());
        let height = heights.fold(0.0, f64::max);
        let mut x = 0.0;
        for &region in regions {
            let Level { frame, gates, .. } = &self.levels[region];
            for (&edge, &(side, gate)) in gates {
                level
                    .gates
                    .insert(edge, (side, x + gate - frame.rect.min.x));
            }
            level
                .children
                .push((region, rect(x, 0.0, Size::new(frame.rect.width(), height))));
            x += frame.rect.width() + PADDING / 2.0;
        }
        level.gates.retain(|edge, _| edges.contains(edge));
        Some(level)
    }

    /// The children of `node` in rows. A label is laid out as a node, so that it has room.
    fn layers(&self, node: NodeId, edges: &[usize]) -> Result<Level, LayoutError> {
        let mut graph = GraphBuilder::new();
        let children: BTreeMap<NodeId, graphlay::NodeId> =
            (self.picture.nodes[node].children.iter())
                .map(|&child| (child, graph.add_node(self.child_box(child))))
                .collect();
        let (mut labels, mut gates, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
        let mut linked = BTreeSet::new();
        for &edge in edges {
            let course = &self.courses[edge];
            let label = measure::label(&self.picture.edges[edge]).filter(|_| course.home == node);
            let mut end = |end: NodeId, border: Side, facing: Side| {
                if let Some(child) = self.picture.child_toward(node, end) {
                    linked.insert(child);
                    return (children[&child], self.port(child, edge));
                }
                let gate = graph.add_node(gate(border));
                gates.push((edge, border, gate));
                (gate, port(facing, 0.0))
            };
            let mut upper = end(course.upper, Side::Top, Side::Bottom);
            let mut lower = end(course.lower, Side::Bottom, Side::Top);
            let mut links = Vec::new();
            if let Some(size) = label {
                let label = graph.add_box(size);
                labels.push((edge, label, size));
                if course.upper == course.lower {
                    // A loop hangs below its state, and its label below the loop.
                    let top = |x: f64| (label, port(Side::Top, x / size.width));
                    links.push(link(upper, top(-PORT_GAP)));
                    lower = top(PORT_GAP);
                } else {
                    links.push(link(upper, (label, port(Side::Top, 0.0))));
                    upper = (label, port(Side::Bottom, 0.0));
                }
            }
            links.push(link(upper, lower));
            for link in links {
                graph.add_edge(link);
                pieces.push(edge);
            }
        }
        // graphlay puts nodes without edges below the rest, in the way of edges that leave there.
        if gates.iter().any(|&(_, border, _)| border == Side::Bottom) {
            for (_, &child) in children.iter().filter(|(child, _)| !linked.contains(child)) {
                let hook = graph.add_node(gate(Side::Top));
                graph.connect(hook, child);
            }
        }
        let laid = self.arrange(graph.build())?;
        let place =
            |id: graphlay::NodeId, size| Rect::from_center(laid.nodes[id.index()].center, size);
        let place_child = |(&child, &id): (&NodeId, _)| {
            let border = self.levels[child].frame.rect;
            (child, place(id, Size::new(border.width(), border.height())))
        };
        let place_label = |(edge, id, size)| (edge, place(id, size));
        let mut level = Level {
            children: children.iter().map(place_child).collect(),
            labels: labels.into_iter().map(place_label).collect(),
            ..Level::default()
        };
        for (edge, border, id) in gates {
            level
                .gates
                .insert(edge, (border, laid.nodes[id.index()].center.x));
        }
        level.pieces = pieces
            .into_iter()
            .zip(laid.edges.iter().map(|route| route.points.clone()))
            .collect();
        Ok(level)
    }

    /// graphlay orders a row without regard to where edges must enter its nodes, so the mirror
    /// image of its order may cross less.
    fn arrange(&self, mut graph: graphlay::Graph) -> Result<graphlay::Layout, LayoutError> {
        let laid = graphlay::layout(&graph, &self.options)?;
        if self.options.effort == Effort::Fast || crossings(&laid) == 0 {
            return Ok(laid);
        }
        for edge in &mut graph.edges {
            for port in [&mut edge.source_port, &mut edge.target_port] {
                if let Some(PortHint::Offset { t, .. }) = port {
                    *t = -*t;
                }
            }
        }
        let mut mirrored = graphlay::layout(&graph, &self.options)?;
        let centres = mirrored.nodes.iter_mut().map(|node| &mut node.center);
        let points = mirrored
            .edges
            .iter_mut()
            .flat_map(|route| &mut route.points);
        centres.chain(points).for_each(|point| point.x = -point.x);
        Ok(if crossings(&mirrored) < crossings(&laid) {
            mirrored
        } else {
            laid
        })
    }

    fn child_box(&self, child: NodeId) -> graphlay::Node {
        let border = self.levels[child].frame.rect;
        let is_initial = self.picture.nodes[child].kind == NodeKind::Initial;
        graphlay::Node {
            size: Size::new(self.claimed_width(child), border.height()),
            shape: if is_initial {
                Shape::Ellipse
            } else {
                Shape::default()
            },
            ..graphlay::Node::default()
        }
    }

    /// graphlay may run an edge right along a node, where it would pass for a parent's border.
    fn claimed_width(&self, child: NodeId) -> f64 {
        let width = self.levels[child].frame.rect.width();
        if self.picture.nodes[child].children.is_empty() {
            return width;
        }
        width + PADDING.min(width * (1.0 - PORT_REACH) / 2.0)
    }

    /// Where `edge` crosses the border of `child`, if it goes on inside.
    fn port(&self, child: NodeId, edge: usize) -> Option<PortHint> {
        let Level { frame, gates, .. } = &self.levels[child];
        let &(side, x) = gates.get(&edge)?;
        let t = (2.0 * x - frame.rect.min.x - frame.rect.max.x) / self.claimed_width(child);
        port(side, t)
    }

    /// Puts the border and the heading of `node` around its inside.
    fn enclose(&self, node: NodeId, level: &mut Level) {
        let boxes = level
            .children
            .iter()
            .chain(&level.labels)
            .map(|&(_, rect)| rect);
        let points = level.pieces.iter().flat_map(|(_, points)| points);
        let inside = (boxes.chain(points.map(|&point| Rect::from_point(point))))
            .reduce(Rect::union)
            .unwrap_or_default();
        let heading = measure::heading(&self.picture.nodes[node]);
        let spare = (heading.width - inside.width()) / 2.0;
        let margin = PADDING.max(spare);
        let (mut left, mut right) = (inside.min.x - margin, inside.max.x + margin);
        for &(_, x) in level.gates.values() {
            let clear = (inside.width() + heading.width + 2.0 * margin) * (1.0 - PORT_REACH)
                / 2.0
                / PORT_REACH;
            (left, right) = (left.min(x - clear), right.max(x + clear));
        }

        // The heading takes the first gap between the edges that come in from above.
        let mut crossings: Vec<f64> = (level.gates.iter())
            .filter(|&(&edge, &(side, _))| side == Side::Top && self.courses[edge].upper != node)
            .map(|(_, &(_, x))| x)
            .collect();
        crossings.sort_by(f64::total_cmp);
        let starts = [left].into_iter().chain(crossings.iter().copied());
        let mut gaps = starts.zip(crossings.iter().copied().chain([right]));
        let gap = gaps.find(|(start, end)| end - start >= heading.width);
        let heading_offset = gap.map_or(0.0, |(start, _)| start - left);
        if let (None, Some(first)) = (gap, crossings.first()) {
            left = first - heading.width;
        }

        let (below_heading, bottom) = (inside.min.y - PADDING, inside.max.y + PADDING);
        let top = below_heading - heading.height;
        level.frame = Frame {
            rect: rect(left, top, Size::new(right - left, bottom - top)),
            heading_offset,
        };
        // An edge between the node and its own descendant ends at the border, and crosses nothing.
        level.gates.retain(|&edge, &mut (side, x)| {
            let ends_here = self.courses[edge].home == node;
            if ends_here {
                let y = if side == Side::Top {
                    below_heading
                } else {
                    bottom
                };
                level.pieces.push((edge, vec![Point::new(x, y)]));
            }
            !ends_here
        });
    }

    /// Moves every level into the coordinates of the page, and joins the pieces of each edge.
    fn assemble(self) -> Drawing {
        let mut frames: Vec<Frame> = self
            .levels
            .iter()
            .map(|level| level.frame.clone())
            .collect();
        let page = frames[ROOT].rect;
        frames[ROOT].rect = rect(
            0.0,
            0.0,
            Size::new(page.width().ceil(), page.height().ceil()),
        );
        let mut routes = vec![Route::default(); self.courses.len()];
        let mut pieces: Vec<Vec<Vec<Point>>> = vec![Vec::new(); self.courses.len()];
        for (node, level) in self.levels.iter().enumerate() {
            let (from, to) = (level.frame.rect.min, frames[node].rect.min);
            let shift = |point: Point| Point::new(point.x - from.x + to.x, point.y - from.y + to.y);
            let shift_rect = |rect: Rect| Rect {
                min: shift(rect.min),
                max: shift(rect.max),
            };
            for &(child, rect) in &level.children {
                frames[child].rect = shift_rect(rect);
            }
            for &(edge, rect) in &level.labels {
                routes[edge].label = Some(shift_rect(rect));
            }
            for (edge, points) in level.pieces.iter().filter(|(_, points)| !points.is_empty()) {
                pieces[*edge].push(points.iter().copied().map(shift).collect());
            }
        }
        for (edge, mut pieces) in pieces.into_iter().enumerate() {
            let course = &self.courses[edge];
            match &mut pieces[..] {
                [_, way_back] if course.upper == course.lower => way_back.reverse(),
                pieces => pieces.sort_by(|a, b| a[0].y.total_cmp(&b[0].y)),
            }
            routes[edge].points = pieces.concat();
            for end in [course.lower, course.upper] {
                end_on(frames[end].rect, &mut routes[edge].points);
                routes[edge].points.reverse();
            }
            if course.upper != self.picture.edges[edge].from {
                routes[edge].points.reverse();
            }
        }
        Drawing { frames, routes }
    }
}

/// Every segment is level or upright, so two cross just when their bounds do.
fn crossings(laid: &graphlay::Layout) -> usize {
    let segments: Vec<Rect> = (laid.edges.iter())
        .flat_map(|route| route.points.windows(2))
        .map(|ends| Rect::from_point(ends[0]).union(Rect::from_point(ends[1])))
        .collect();
    let cross = |a: &Rect, b: &Rect| {
        a.min.x < b.min.x && b.max.x < a.max.x && b.min.y < a.min.y && a.max.y < b.max.y
    };
    segments
        .iter()
        .map(|a| segments.iter().filter(|b| cross(a, b)).count())
        .sum()
}

/// Bends the end of an edge onto `border`, if it has landed in the room claimed beside it.
fn end_on(border: Rect, points: &mut Vec<Point>) {
    let [.., before, end] = points[..] else {
        return;
    };
    if (end.x < border.min.x || end.x > border.max.x) && border.width() > 2.0 * INSET {
        let x = end.x.clamp(border.min.x + INSET, border.max.x - INSET);
        let y = end.y + (before.y - end.y).clamp(-INSET, INSET);
        points.pop();
        points.extend([Point::new(end.x, y), Point::new(x, y), Point::new(x, end.y)]);
    }
}

pub(super) fn rect(x: f64, y: f64, size: Size) -> Rect {
    Rect {
        min: Point::new(x, y),
        max: Point::new(x + size.width, y + size.height),
    }
}

/// Stands for the point at which an edge meets `border`.
fn gate(border: Side) -> graphlay::Node {
    graphlay::Node {
        size: Size::new(2.0, 2.0),
        rank: if border == Side::Top {
            RankConstraint::First
        } else {
            RankConstraint::Last
        },
        ..graphlay::Node::default()
    }
}

/// `t` goes from -1 to 1 along the side.
fn port(side: Side, t: f64) -> Option<PortHint> {
    Some(PortHint::Offset { side, t })
}

type End = (graphlay::NodeId, Option<PortHint>);

fn link((source, source_port): End, (target, target_port): End) -> graphlay::Edge {
    graphlay::Edge {
        source_port,
        target_port,
        ..graphlay::Edge::new(source, target)
    }
}
