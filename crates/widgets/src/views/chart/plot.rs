//! Charts on two axes. Everything is placed by percentage, so the plot fits any width and its text keeps its size.

use super::axis::Axis;
use super::{Chart, Kind, Series};
use crate::views::prelude::*;

/// With more labels than this a line has no dots, and no point of it can be selected.
pub(super) const MOST_CHOICES: usize = 62;
/// How many letters fit along the axis of a narrow and of a wide plot.
const ROOMS: [(&str, usize); 2] = [("v-if-narrow", 34), ("v-if-wide", 72)];

/// A point as shares of the width, and of the height from the top.
type Spot = (f64, f64);

impl Chart {
    pub(super) fn draw_plot(&self, part: &Part, canvas: &Canvas) -> Markup {
        let floor = matches!(self.kind, Kind::Bar | Kind::Area).then_some(0.0);
        let axis = Axis::new(self.numbers().chain(floor));
        let marks = html! {
            (self.draw_labels())
            @for (at, series) in self.series.iter().enumerate() {
                g.(hue(at)) {
                    @if self.kind == Kind::Bar {
                        (self.draw_columns(at, &axis))
                    } @else {
                        (self.draw_line(series, &axis, part))
                    }
                }
            }
        };
        let bands = html! {
            div.v-bands {
                @for (at, label) in self.choices(part) {
                    (canvas.choice("v-band", part, at, html! { span.unseen { (label) ": " (self.amounts_at(at)) } }))
                }
            }
        };
        html! { (self.draw_legend(part)) (self.frame(&axis, marks, bands)) }
    }

    pub(super) fn draw_scatter(&self, part: &Part) -> Markup {
        let points = || self.series.iter().flat_map(Series::points);
        let (across, up) = (Axis::new(points().map(|point| point.0)), Axis::new(points().map(|point| point.1)));
        let marks = html! {
            @for (share, label) in across.ticks() { text.v-across x=(percent(share)) y="100%" dy="22" { (label) } }
            @for (at, series) in self.series.iter().enumerate() {
                g.v-cloud.(hue(at)) {
                    @for (x, y) in series.points() {
                        circle cx=(percent(across.share(x))) cy=(percent(1.0 - up.share(y)))
                            r=(if series.points().count() > 100 { 3 } else { 6 }) {
                            title { (figure(x)) ", " (self.amount(y)) }
                        }
                    }
                }
            }
        };
        html! { (self.draw_legend(part)) (self.frame(&up, marks, html! {})) }
    }

    fn frame(&self, axis: &Axis, marks: Markup, overlay: Markup) -> Markup {
        let ticks = axis.ticks();
        let unit = self.unit.as_deref().filter(|unit| unit.chars().count() == 1);
        html! {
            @if let Some(name) = &self.y_label { p.v-axis-name { (name) } }
            div.v-plot {
                // Unseen, but as wide as the widest label, which makes room for those in the drawing.
                div.v-margin aria-hidden="true" { @for (_, label) in &ticks { span { (with_unit(label, unit)) } } }
                div.v-field-of-marks {
                    svg role="img" aria-label=(self.gist()) {
                        @for (share, label) in &ticks {
                            @let y = percent(1.0 - share);
                            line.v-rule.v-zero[label == "0"] x1="0" x2="100%" y1=(y) y2=(y) {}
                            text.v-up x="-10" y=(y) { (with_unit(label, unit)) }
                        }
                        (marks)
                    }
                    (overlay)
                }
            }
            @if let Some(name) = &self.x_label { p.v-axis-name.v-below { (name) } }
        }
    }

    /// Each series with its value at the selected label, or else with a line's last value.
    pub(super) fn draw_legend(&self, part: &Part) -> Markup {
        let last = self.labels.len().checked_sub(1).filter(|_| matches!(self.kind, Kind::Line | Kind::Area));
        let shown = part.selected.filter(|&at| at < self.labels.len()).or(last);
        html! {
            ul.v-legend {
                @for (at, series) in self.series.iter().enumerate() {
                    li.(hue(at)) {
                        @if let Some(name) = &series.name { span.v-key { span.v-swatch {} (name) } }
                        @if let Some(number) = shown.and_then(|at| series.at(at)) {
                            span.v-figure { (self.amount(number)) }
                        }
                    }
                }
                @if let Some(at) = shown { li.v-at { (self.labels[at]) } }
            }
        }
    }

    fn middle(&self, at: usize) -> f64 {
        (at as f64 + 0.5) / self.labels.len() as f64
    }

    fn draw_labels(&self) -> Markup {
        let labels: Vec<String> = self.labels.iter().map(|label| clip(label, 18)).collect();
        let letters = labels.iter().map(|label| label.chars().count() + 1).max().unwrap_or(1);
        html! {
            @for (class, room) in ROOMS {
                @let stride = (labels.len() * letters).div_ceil(room).max(1);
                // A long label at the very edge would hang out of the view.
                @let first = if letters > 6 { stride / 2 } else { 0 };
                g.(class) {
                    @for (at, label) in labels.iter().enumerate().skip(first).step_by(stride) {
                        @if (1.0 - self.middle(at)) * room as f64 + 2.0 >= letters as f64 / 2.0 {
                            text.v-across x=(percent(self.middle(at))) y="100%" dy="22" { (label) }
                        }
                    }
                }
            }
        }
    }

    fn draw_columns(&self, which: usize, axis: &Axis) -> Markup {
        let (bands, all) = (self.labels.len() as f64, self.series.len() as f64);
        let width = (0.68 / bands / all).min(0.12);
        let has_figures = bands * all <= 14.0;
        html! {
            @for (at, number) in self.series[which].filled() {
                @let x = self.middle(at) + (which as f64 - all / 2.0 + 0.5) * width;
                @let (top, foot) = (axis.share(number.max(0.0)), axis.share(number.min(0.0)));
                rect.v-fill x=(percent(x - width * 0.46)) y=(percent(1.0 - top)) width=(percent(width * 0.92))
                    height=(percent(top - foot)) rx="4" {}
                @if has_figures && figure(number).len() <= 6 {
                    text.v-direct.v-if-wide[bands * all > 7.0] x=(percent(x)) y=(percent(1.0 - top)) dy="-7" {
                        (figure(number))
                    }
                }
            }
        }
    }

    fn draw_line(&self, series: &Series, axis: &Axis, part: &Part) -> Markup {
        let spots: Vec<(usize, Spot)> =
            series.filled().map(|(at, number)| (at, (self.middle(at), 1.0 - axis.share(number)))).collect();
        let runs: Vec<&[(usize, Spot)]> = spots.chunk_by(|a, b| a.0 + 1 == b.0).collect();
        let marked = part.selected.or(spots.last().map(|spot| spot.0));
        html! {
            svg viewBox="0 0 1 1" preserveAspectRatio="none" {
                @for run in &runs {
                    @let path = curve(&run.iter().map(|spot| spot.1).collect::<Vec<_>>());
                    @if self.kind == Kind::Area {
                        path.v-wash d=(format!("{path}V{:.4}H{:.4}Z", 1.0 - axis.share(0.0), run[0].1.0)) {}
                    }
                    path.v-stroke d=(path) {}
                }
            }
            @for run in &runs {
                @for (_, (x, y)) in run.iter().filter(|spot| run.len() == 1 || marked == Some(spot.0)) {
                    circle.v-dot cx=(percent(*x)) cy=(percent(*y)) r="6" {}
                }
            }
        }
    }
}

/// A smooth path through evenly spaced spots that never overshoots them, so it shows no peak that is not in the data.
fn curve(spots: &[Spot]) -> String {
    let rise = |at: usize| spots.get(at).zip(spots.get(at.wrapping_add(1))).map(|(a, b)| b.1 - a.1);
    let slope = |at: usize| match (rise(at.wrapping_sub(1)), rise(at)) {
        (Some(a), Some(b)) if a * b > 0.0 => 2.0 * a * b / (a + b),
        (Some(only), None) | (None, Some(only)) => only,
        _ => 0.0,
    };
    let piece = |(at, &(x, y)): (usize, &Spot)| match at.checked_sub(1).map(|before| spots[before]) {
        None => format!("M{x:.4} {y:.4}"),
        Some(_) if spots.len() > MOST_CHOICES => format!("L{x:.4} {y:.4}"),
        Some((from_x, from_y)) => {
            let (third, out, into) = ((x - from_x) / 3.0, from_y + slope(at - 1) / 3.0, y - slope(at) / 3.0);
            format!("C{:.4} {out:.4} {:.4} {into:.4} {x:.4} {y:.4}", from_x + third, x - third)
        }
    };
    spots.iter().enumerate().map(piece).collect()
}
