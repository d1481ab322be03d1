//! A picture as SVG. It has no ids and no style sheet, so that it can stand inside a web page.

mod crowding;
mod heading;
mod layout;
mod measure;
mod numbers;

use graphlay::{LayoutError, Point, Rect};

use self::heading::Heading;
use self::layout::{Frame, Route};
use self::measure::{BADGE, Font, SMALL};
pub(super) use self::numbers::Numbers;
use super::picture::{Edge, NodeId, NodeKind, Picture, ROOT};
use super::style::{INK, PAPER, edge_stroke, node_paint};
use super::text::Text;

const FONTS: &str = "Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace";
const CORNER: f64 = 8.0;
const BEND: f64 = 6.0;
const ARROW_LENGTH: f64 = 8.0;
const DASHES: &str = r#" stroke-dasharray="5 3""#;
const BOLD: &str = r#" font-weight="bold""#;
const CENTRED: &str = r#" text-anchor="middle""#;

pub(super) struct Svg {
    /// No line of it is blank, which would end it early in Markdown.
    pub text: String,
    pub width: f64,
    pub height: f64,
    pub links: Vec<Link>,
}

/// A part of the picture that stands for an item with a page of its own.
pub(super) struct Link {
    pub path: String,
    pub area: Rect,
}

pub(super) fn render(picture: &Picture, numbers: Numbers) -> Result<Svg, LayoutError> {
    let picture = &crowding::thin_out(picture);
    let drawing = layout::lay_out(picture)?;
    let (width, height) = drawing.frames[ROOT].rect.max.into();
    let name = escape(picture.nodes[ROOT].title.whole());
    let mut lines = vec![format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" fill="{INK}" aria-label="State diagram of {name}">"#
    )];
    let frames = drawing.frames.iter().enumerate();
    lines.extend(frames.map(|(index, frame)| node(picture, index, frame, numbers)));
    let edges = picture.edges.iter().zip(&drawing.routes);
    lines.extend(edges.map(|(edge, route)| arrow(picture, edge, route, numbers)));
    lines.push("</svg>\n".to_owned());
    Ok(Svg {
        text: lines.join("\n"),
        width,
        height,
        links: links(picture, &drawing.frames),
    })
}

fn links(picture: &Picture, frames: &[Frame]) -> Vec<Link> {
    let mut links = Vec::new();
    for (node, frame) in picture.nodes.iter().zip(frames) {
        for (note, area) in Heading::new(node, frame).notes() {
            links.extend(note.link.clone().map(|path| Link { path, area }));
        }
    }
    links
}

fn node(picture: &Picture, index: NodeId, frame: &Frame, numbers: Numbers) -> String {
    let node = &picture.nodes[index];
    let rect = frame.rect;
    let paint = node_paint(node.kind);

    let dashes = if picture.is_dashed(index) { DASHES } else { "" };
    let outline = |fill: &str| format!(r#"fill="{fill}" stroke="{}"{dashes}"#, paint.stroke);
    let filled = outline(paint.fill);
    let middle = rect.center();
    let pill = rectangle(rect, (rect.height() / 2.0).min(BADGE / 2.0), &filled);
    let in_pill = |x: f64| {
        let top = middle.y - SMALL.measure([&node.title]).height / 2.0;
        text(&node.title, SMALL, Point::new(x, top), CENTRED)
    };
    let heading = || Heading::new(node, frame).render(numbers);
    let (class, body) = match node.kind {
        _ if index == ROOT => ("machine", paper(rect, CORNER) + &heading()),
        NodeKind::State | NodeKind::Parallel => {
            let class = match node.kind {
                NodeKind::Parallel => "parallel",
                _ if picture.is_region(index) => "region",
                _ => "state",
            };
            let mut body = rectangle(rect, CORNER, &filled);
            if node.kind == NodeKind::State && !node.children.is_empty() {
                let mut inside = grow(rect, -0.5, -0.5);
                inside.min.y = rect.min.y + measure::heading(node).height;
                body += &paper(grow(inside, -1.5, -1.5), CORNER - 2.0);
            }
            body += &heading();
            (class, body)
        }
        NodeKind::Final => {
            let rings = rectangle(rect, CORNER + 3.0, &outline(PAPER))
                + &rectangle(grow(rect, -3.5, -3.5), CORNER, &filled);
            ("final", rings + &heading())
        }
        NodeKind::History { .. } => {
            let at = Point::new(rect.min.x + BADGE / 2.0, middle.y);
            let badge = Rect::from_center(at, graphlay::Size::new(BADGE, BADGE));
            let symbol = Text::new(node.kind.symbol().unwrap_or_default());
            let top = Point::new(at.x, at.y - SMALL.line_height / 2.0);
            let badge = rectangle(badge, BADGE / 2.0, &outline(PAPER))
                + &text(&symbol, SMALL, top, &format!("{CENTRED}{BOLD}"));
            (
                "history",
                pill + &badge + &in_pill(middle.x + BADGE / 2.0 - 2.0),
            )
        }
        NodeKind::Initial => ("initial", pill),
        NodeKind::Fork => ("fork", pill),
        NodeKind::AnyState => ("any", pill + &in_pill(middle.x)),
        NodeKind::Back => ("back", pill + &in_pill(middle.x)),
        NodeKind::Pop => ("pop", pill + &in_pill(middle.x)),
    };
    let id = escape(&node.id);
    let number = numbers.of_node(picture, index);
    format!(r#"<g class="sc-{class}" data-node="{id}"{number}>{body}</g>"#)
}

fn arrow(picture: &Picture, edge: &Edge, route: &Route, numbers: Numbers) -> String {
    let stroke = edge_stroke(edge.kind);
    let colour = stroke.colour;
    let mut points = corners(&route.points);
    let mut head = String::new();
    if let [.., before, end] = &mut points[..] {
        // The line stops short of the tip, which a thick one would blunt.
        let (tip, base) = (*end, toward(*end, *before, ARROW_LENGTH));
        let spread = (3.0 + stroke.width / 2.0) / distance(tip, base);
        let (dx, dy) = ((tip.y - base.y) * spread, (base.x - tip.x) * spread);
        let [a, b] =
            [1.0, -1.0].map(|side| pair(Point::new(base.x + side * dx, base.y + side * dy)));
        head = format!(r#"<path d="M{} L{a} L{b} Z" fill="{colour}"/>"#, pair(tip));
        *end = base;
    }
    let dashes = if stroke.dashed { DASHES } else { "" };
    let mut body = format!(
        r#"<path d="{}" fill="none" stroke="{colour}" stroke-width="{}"{dashes}/>{head}"#,
        rounded_path(&points),
        stroke.width
    );
    if let Some((label, rect)) = edge.text.as_ref().zip(route.label) {
        let mut at = Point::new(rect.center().x, rect.min.y + 2.0);
        if edge.from != edge.to {
            body += &paper(rect, 3.0);
        }
        body += &text(label, SMALL, at, CENTRED);
        if let Some(verb) = edge.kind.verb() {
            at.y += SMALL.measure([label]).height;
            body += &text(
                &Text::new(verb),
                SMALL,
                at,
                &format!(r#"{CENTRED}{BOLD} fill="{colour}""#),
            );
        }
    }
    let [from, to] = [edge.from, edge.to].map(|end| escape(&picture.nodes[end].id));
    let number = numbers.of_arrow(picture, edge);
    format!(r#"<g class="sc-edge" data-from="{from}" data-to="{to}"{number}>{body}</g>"#)
}

/// `points` without those that lie on a straight run.
fn corners(points: &[Point]) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for &point in points {
        // The layout leaves a slight slant here and there.
        if let Some(&last) = corners.last()
            && (last.x - point.x).abs().min((last.y - point.y).abs()) > 0.5
        {
            corners.push(Point::new(last.x, point.y));
        }
        if let [.., a, b] = corners[..]
            && distance(a, b) + distance(b, point) - distance(a, point) < 0.01
        {
            corners.pop();
        }
        if corners
            .last()
            .is_none_or(|&last| distance(last, point) > 0.1)
        {
            corners.push(point);
        }
    }
    corners
}

fn rounded_path(points: &[Point]) -> String {
    let (Some(&first), Some(&last)) = (points.first(), points.last()) else {
        return String::new();
    };
    let mut path = format!("M{}", pair(first));
    for turn in points.windows(3) {
        let (before, corner, after) = (turn[0], turn[1], turn[2]);
        let radius = BEND
            .min(distance(corner, before) / 2.0)
            .min(distance(corner, after) / 2.0);
        let [enter, leave] = [before, after].map(|end| pair(toward(corner, end, radius)));
        path += &format!(" L{enter} Q{} {leave}", pair(corner));
    }
    path + " L" + &pair(last)
}

/// The lines of `content` downward from `top`, with all of it as their tooltip.
fn text(content: &Text, font: Font, top: Point, attributes: &str) -> String {
    let lines = content.shortened();
    let tooltip = content.tooltip();
    let mut group = format!(r#"<g font-size="{}"{attributes}>"#, font.size);
    if lines != [tooltip.as_str()] {
        group += &format!("<title>{}</title>", escape(&tooltip));
    }
    for (row, line) in lines.iter().enumerate() {
        let baseline = top.y + (row as f64 + 0.5) * font.line_height + 0.35 * font.size;
        let (x, y) = (number(top.x), number(baseline));
        group += &format!(r#"<text x="{x}" y="{y}">{}</text>"#, escape(line));
    }
    group + "</g>"
}

fn rectangle(rect: Rect, radius: f64, attributes: &str) -> String {
    let [x, y, width, height] = [rect.min.x, rect.min.y, rect.width(), rect.height()].map(number);
    format!(
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {attributes}/>"#
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\n', "&#10;")
}

fn number(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn pair(point: Point) -> String {
    format!("{},{}", number(point.x), number(point.y))
}

/// `rect` with that much more on each side.
fn grow(Rect { min, max }: Rect, x: f64, y: f64) -> Rect {
    Rect {
        min: Point::new(min.x - x, min.y - y),
        max: Point::new(max.x + x, max.y + y),
    }
}

fn paper(rect: Rect, radius: f64) -> String {
    rectangle(rect, radius, &format!(r#"fill="{PAPER}""#))
}

/// Unlike `hypot`, this gives the same bits on every platform.
fn distance(a: Point, b: Point) -> f64 {
    let (dx, dy) = (a.x - b.x, a.y - b.y);
    (dx * dx + dy * dy).sqrt()
}

/// The point at most `length` along the way from `from` to `to`.
fn toward(from: Point, to: Point, length: f64) -> Point {
    let share = (length / distance(from, to)).min(1.0);
    Point::new(
        from.x + (to.x - from.x) * share,
        from.y + (to.y - from.y) * share,
    )
}
