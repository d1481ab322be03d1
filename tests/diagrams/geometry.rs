//! Reads an SVG back, and finds what a person would see as wrong in it.

use roxmltree::{Document, Node};
use unicode_width::UnicodeWidthStr;

/// Rounding in the file moves things by less than this.
const SLACK: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Area {
    fn between((x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Self {
        Self {
            left: x1.min(x2),
            top: y1.min(y2),
            right: x1.max(x2),
            bottom: y1.max(y2),
        }
    }

    fn holds(self, inner: Self) -> bool {
        self.left - SLACK <= inner.left
            && self.top - SLACK <= inner.top
            && inner.right <= self.right + SLACK
            && inner.bottom <= self.bottom + SLACK
    }

    fn overlaps(self, other: Self) -> bool {
        self.left + SLACK < other.right
            && other.left + SLACK < self.right
            && self.top + SLACK < other.bottom
            && other.top + SLACK < self.bottom
    }
}

struct Shape {
    id: String,
    area: Area,
    lines: Vec<Area>,
}

struct Arrow {
    ends: [String; 2],
    /// Up to the tip of its head.
    points: Vec<(f64, f64)>,
    lines: Vec<Area>,
}

impl Arrow {
    fn segments(&self) -> impl Iterator<Item = Area> {
        self.points
            .windows(2)
            .map(|ends| Area::between(ends[0], ends[1]))
    }
}

pub struct Drawing {
    shapes: Vec<Shape>,
    arrows: Vec<Arrow>,
}

impl Drawing {
    pub fn read(svg: &str) -> Self {
        let document = Document::parse(svg).unwrap();
        let (mut shapes, mut arrows) = (Vec::new(), Vec::new());
        for group in document.root_element().children().filter(Node::is_element) {
            let lines = named(group, "text").map(text_area).collect();
            if let Some(id) = group.attribute("data-node") {
                let rect = named(group, "rect").next().unwrap();
                let [x, y, width, height] =
                    ["x", "y", "width", "height"].map(|name| number(rect, name));
                let area = Area::between((x, y), (x + width, y + height));
                shapes.push(Shape {
                    id: id.into(),
                    area,
                    lines,
                });
            } else {
                let mut paths = named(group, "path").map(path_points);
                let mut points = paths.next().unwrap();
                points.push(paths.next().unwrap()[0]);
                let ends = ["data-from", "data-to"].map(|end| group.attribute(end).unwrap().into());
                arrows.push(Arrow {
                    ends,
                    points,
                    lines,
                });
            }
        }
        Self { shapes, arrows }
    }

    /// The id of the smallest shape around the one called `id`.
    pub fn parent(&self, id: &str) -> &str {
        let area = self.shape(id).area;
        let around = self
            .shapes
            .iter()
            .filter(|shape| shape.id != id && shape.area.holds(area));
        &around
            .max_by(|a, b| a.area.top.total_cmp(&b.area.top))
            .unwrap()
            .id
    }

    pub fn has_arrow(&self, from: &str, to: &str) -> bool {
        self.arrows.iter().any(|arrow| arrow.ends == [from, to])
    }

    fn shape(&self, id: &str) -> &Shape {
        self.shapes.iter().find(|shape| shape.id == id).unwrap()
    }

    pub fn flaws(&self) -> Vec<String> {
        let mut flaws = Vec::new();
        for shape in &self.shapes {
            self.check_shape(shape, &mut |flaw| {
                flaws.push(format!("{} {flaw}", shape.id))
            });
        }
        for arrow in &self.arrows {
            self.check_arrow(arrow, &mut |flaw| {
                flaws.push(format!("{:?} {flaw}", arrow.ends))
            });
        }
        flaws
    }

    fn check_shape(&self, shape: &Shape, report: &mut dyn FnMut(String)) {
        if !self.shape("root").area.holds(shape.area) {
            report("is off the page".into());
        }
        if !shape.lines.iter().all(|&line| shape.area.holds(line)) {
            report("is too small for its text".into());
        }
        for other in self
            .shapes
            .iter()
            .filter(|other| !other.area.holds(shape.area))
        {
            let covers_text = shape.lines.iter().any(|line| line.overlaps(other.area));
            if covers_text || shape.area.overlaps(other.area) && !shape.area.holds(other.area) {
                report(format!("overlaps {}", other.id));
            }
        }
    }

    fn check_arrow(&self, arrow: &Arrow, report: &mut dyn FnMut(String)) {
        let ends = [0, 1].map(|end| self.shape(&arrow.ends[end]).area);
        let tips =
            [arrow.points[0], *arrow.points.last().unwrap()].map(|tip| Area::between(tip, tip));
        for end in [0, 1] {
            // An edge to a descendant starts under the title.
            let starts_inside = end == 0 && ends[0] != ends[1] && ends[0].holds(ends[1]);
            let is_round = ends[end].right - ends[end].left < 15.0;
            if !ends[end].holds(tips[end])
                || ends[end].overlaps(tips[end]) && !starts_inside && !is_round
            {
                report(format!("misses the border of {}", arrow.ends[end]));
            }
        }
        if arrow
            .segments()
            .any(|part| part.right - part.left > SLACK && part.bottom - part.top > SLACK)
        {
            report("runs at a slant".into());
        }
        for shape in &self.shapes {
            let holds_an_end = ends
                .iter()
                .any(|&end| end != shape.area && shape.area.holds(end));
            let inner = Area {
                top: shape.area.top + 3.0,
                bottom: shape.area.bottom - 3.0,
                ..shape.area
            };
            if !holds_an_end && arrow.segments().any(|part| part.overlaps(inner)) {
                report(format!("runs through {}", shape.id));
            }
            if arrow
                .segments()
                .any(|part| shape.lines.iter().any(|line| line.overlaps(part)))
            {
                report(format!("runs through the text of {}", shape.id));
            }
            let holds_both =
                ends.iter().all(|&end| shape.area.holds(end)) && ends != [shape.area; 2];
            let misplaced = |&line: &Area| {
                if holds_both {
                    !shape.area.holds(line)
                } else {
                    shape.area.overlaps(line)
                }
            };
            if arrow.lines.iter().any(misplaced) {
                report(format!("has its label across {}", shape.id));
            }
        }
        for other in self
            .arrows
            .iter()
            .filter(|other| !std::ptr::eq(*other, arrow))
        {
            let mut parts = other.segments().chain(other.lines.iter().copied());
            if parts.any(|part| arrow.lines.iter().any(|line| line.overlaps(part))) {
                report(format!("has {:?} over its label", other.ends));
            }
        }
    }
}

fn named<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants()
        .filter(move |node| node.has_tag_name(name))
}

fn inherited<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    node.ancestors().find_map(|node| node.attribute(name))
}

fn number(node: Node, name: &str) -> f64 {
    inherited(node, name).unwrap().parse().unwrap()
}

/// As in DejaVu Sans Mono, the widest of the fonts named.
fn text_area(text: Node) -> Area {
    let size = number(text, "font-size");
    let width = text.text().unwrap_or_default().width() as f64 * size * 0.603;
    let is_centred = inherited(text, "text-anchor") == Some("middle");
    let (x, y) = (
        number(text, "x") - if is_centred { width / 2.0 } else { 0.0 },
        number(text, "y"),
    );
    Area::between((x, y - 0.8 * size), (x + width, y + 0.2 * size))
}

fn path_points(path: Node) -> Vec<(f64, f64)> {
    let pairs = path.attribute("d").unwrap().split([' ', 'M', 'L', 'Q']);
    let pairs = pairs.filter_map(|pair| pair.split_once(','));
    pairs
        .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
        .collect()
}
