//! Charts that list their labels: bars lying down, and the donut.

use super::Chart;
use crate::views::prelude::*;

impl Chart {
    /// Names need a line each. Short labels, or very many, are steps along an axis.
    pub(super) fn lies_down(&self) -> bool {
        let longest = self.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        longest > 4 && self.labels.len() <= 24 && self.labels.len() * (longest + 1) > 34
    }

    pub(super) fn draw_bars(&self, part: &Part, canvas: &Canvas) -> Markup {
        let (low, high) = extent(self.numbers().chain([0.0]));
        let share = |number: f64| if high > low { (number - low) / (high - low) } else { 0.0 };
        let bars = |at| {
            html! {
                @for (which, series) in self.series.iter().enumerate() {
                    @let number = series.at(at).unwrap_or(0.0);
                    @let start = share(number.min(0.0));
                    svg.(hue(which)) aria-hidden="true" {
                        rect.v-fill x=(percent(start)) width=(percent(share(number.max(0.0)) - start)) height="100%"
                            rx="4" {}
                    }
                    span.v-amount { (series.at(at).map_or_else(|| "—".to_owned(), |number| self.amount(number))) }
                }
            }
        };
        html! {
            @if self.series.len() > 1 { (self.draw_legend(&Part::default())) }
            div.v-bars {
                @for (at, label) in self.labels.iter().enumerate() {
                    (canvas.choice("v-bar v-choice", part, at, html! { span.v-name { (label) } (bars(at)) }))
                }
            }
        }
    }

    pub(super) fn draw_donut(&self, part: &Part, canvas: &Canvas) -> Markup {
        let slices: Vec<(usize, f64)> = self.series.iter().flat_map(|series| series.filled()).collect();
        let total: f64 = self.numbers().sum();
        let share = |number: f64| if total > 0.0 { number / total } else { 0.0 };
        let chosen = slices.iter().find(|slice| part.selected == Some(slice.0));
        let (name, number) = chosen.map_or(("Total", total), |&(at, number)| (&*self.labels[at], number));
        let gap = if slices.len() > 1 { 0.006 } else { 0.0 };
        html! {
            div.v-donut {
                div.v-dial {
                    svg viewBox="0 0 100 100" role="img" aria-label=(self.gist()) {
                        @for (before, &(at, number)) in slices.iter().enumerate() {
                            @let start = share(slices[..before].iter().map(|slice| slice.1).sum());
                            circle.v-slice.(hue(at)).v-dim[chosen.is_some_and(|chosen| chosen.0 != at)] cx="50" cy="50"
                                r="43" pathLength="1"
                                stroke-dasharray=(format!("{:.4} 2", (share(number) - gap).max(share(number) / 2.0)))
                                stroke-dashoffset=(format!("{:.4}", -start)) {}
                        }
                    }
                    span {
                        span.v-figure.v-long[self.amount(number).len() > 7] {
                            (self.amount(number))
                        } span.v-note {
                            (clip(name, 24))
                        }
                    }
                }
                div {
                    @for &(at, number) in &slices {
                        @let label = html! {
                            span.v-swatch.(hue(at)) {}
                            span.v-name { (self.labels[at]) }
                            span.v-amount { (self.amount(number)) }
                            span.v-note { (format!("{:.0}%", share(number) * 100.0)) }
                        };
                        (canvas.choice("v-share v-choice", part, at, label))
                    }
                }
            }
        }
    }
}
