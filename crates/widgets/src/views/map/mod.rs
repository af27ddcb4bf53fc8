//! Places on a map. Tiles come only from a source that the person set.

mod projection;

use projection::{HEIGHT, Projection, WIDTH, degrees};

use super::prelude::*;
use crate::canvas::select;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Map {
    #[serde(alias = "markers", alias = "places")]
    points: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Place {
    #[serde(alias = "name", alias = "title", alias = "text")]
    label: Text,
    #[serde(alias = "latitude")]
    lat: Number,
    #[serde(alias = "lng", alias = "longitude")]
    lon: Number,
    #[serde(default, alias = "description")]
    note: Option<Text>,
}

impl Values for Map {
    fn settle(&mut self) -> Result<(), Fault> {
        at_most("points", self.points.len(), 200)?;
        self.points.iter().enumerate().try_for_each(|(at, place)| {
            let is_on_earth = place.lat.0.abs() <= 90.0 && place.lon.0.abs() <= 180.0;
            require(is_on_earth, &format!("points[{at}]"), "lat runs from -90 to 90, and lon from -180 to 180")
        })
    }
}

/// Left, right and the middle's height, in the drawing's units.
type Span = (f64, f64, f64);

/// For each pin, the side (1 is right, -1 left) on which its name covers no pin and no earlier name.
fn sides(spots: &[(f64, f64)], names: &[String]) -> Vec<Option<f64>> {
    let mut taken: Vec<Span> = spots.iter().map(|(x, y)| (x * WIDTH - 14.0, x * WIDTH + 14.0, y * HEIGHT)).collect();
    let side = |(&(x, y), name): (&(f64, f64), &String)| {
        let span = |side: f64| {
            let (left, right) =
                extent([18.0, 20.0 + 9.0 * name.chars().count() as f64].map(|reach| x * WIDTH + side * reach));
            (left, right, y * HEIGHT)
        };
        let is_free = |it: Span| {
            it.0 > 0.0
                && it.1 < WIDTH
                && taken.iter().all(|to| it.1 < to.0 || it.0 > to.1 || (it.2 - to.2).abs() > 22.0)
        };
        let side = [1.0, -1.0].into_iter().find(|&side| is_free(span(side)))?;
        taken.push(span(side));
        Some(side)
    };
    spots.iter().zip(names).map(side).collect()
}

fn graticule(projection: &Projection) -> Markup {
    let [meridians, parallels] = projection.graticule();
    html! {
        @for (share, label) in meridians {
            line.v-rule x1=(percent(share)) x2=(percent(share)) y1="0" y2="100%" {}
            @if (0.1..0.88).contains(&share) { text.v-degrees.v-if-wide x=(percent(share)) dx="6" y="18" { (label) } }
        }
        @for (share, label) in parallels {
            line.v-rule x1="0" x2="100%" y1=(percent(share)) y2=(percent(share)) {}
            @if (0.1..0.86).contains(&share) { text.v-degrees.v-if-wide x="10" y=(percent(share)) dy="-6" { (label) } }
        }
    }
}

impl Map {
    fn draw(&self, part: &Part, canvas: &Canvas) -> Markup {
        let places: Vec<(f64, f64)> = self.points.iter().map(|place| (place.lat.0, place.lon.0)).collect();
        let projection = Projection::around(&places);
        let spots: Vec<(f64, f64)> = places.iter().map(|&(lat, lon)| projection.spot(lat, lon)).collect();
        let names: Vec<String> = self.points.iter().map(|place| clip(&place.label, 28)).collect();
        let (length, distance) = projection.scale();
        html! {
            svg.v-map role="img" aria-label="A map of the places listed below" {
                @if let Some(template) = canvas.drawing.tiles.filter(|_| canvas.is_live()) {
                    svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } {
                        @for tile in projection.tiles(template) {
                            // A little too large, so that no seam shows between tiles.
                            @let size = tile.size.ceil() + 1.0;
                            image href=(tile.address) x=(tile.left.round()) y=(tile.top.round()) width=(size)
                                height=(size) {}
                        }
                    }
                } @else {
                    (graticule(&projection))
                }
                line.v-scale x1=(percent(0.96 - length)) x2="96%" y1="94%" y2="94%" {}
                text.v-distance x="96%" y="94%" dy="-8" { (distance) }
                @for (at, side) in sides(&spots, &names).into_iter().enumerate() {
                    svg.v-pin.v-on[part.selected == Some(at)] x=(percent(spots[at].0)) y=(percent(spots[at].1))
                        data-action=[canvas.action(select(part, at))] {
                        circle.v-glow r="22" {}
                        circle r="13" {}
                        text { (at + 1) }
                        @if let Some(side) = side {
                            text.v-place.v-if-wide.v-left[side < 0.0] x=(side * 20.0) { (names[at]) }
                        }
                    }
                }
            }
        }
    }
}

impl Widget for Map {
    fn text(&self, part: &Part, _: Timestamp) -> String {
        let row = |(at, it): (usize, &Place)| {
            let name = format!("{}{}", pointer(part.selected, at), noted(&it.label, it.note.as_deref()));
            vec![name, degrees(it.lat.0, ["N", "S"]), degrees(it.lon.0, ["E", "W"])]
        };
        aligned(self.points.iter().enumerate().map(row), &[1, 2])
    }

    fn summary(&self, _: &Part, _: Timestamp) -> String {
        unless_empty(&self.points, format!("The map shows {}.", some_of(self.points.iter().map(|place| &place.label))))
    }

    fn html(&self, part: &Part, canvas: &Canvas) -> Markup {
        html! {
            @if !self.points.is_empty() { (self.draw(part, canvas)) }
            ol.v-places {
                @for (at, place) in self.points.iter().enumerate() {
                    @let label = html! { span.v-number { (at + 1) } (entry(&place.label, &place.note)) };
                    li { (canvas.choice("v-event v-choice", part, at, label)) }
                }
            }
            (when_empty(&self.points, "No places"))
        }
    }

    fn values(&self, _: &Part) -> Value {
        json(self)
    }

    fn choices(&self, _: &Part) -> Vec<Choice<'_>> {
        self.points.iter().map(|place| &*place.label).enumerate().collect()
    }

    fn selection(&self, item: usize, _: &Part) -> Option<Value> {
        self.points.get(item).map(json)
    }
}
