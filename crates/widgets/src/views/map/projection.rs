//! Web Mercator, fitted around some places.

use std::f64::consts::{PI, TAU};

use crate::figures::{extent, figure, round_step, rounded};

/// The drawing's own units, which are about a pixel each at full width.
pub(super) const WIDTH: f64 = 720.0;
pub(super) const HEIGHT: f64 = 420.0;
const TILE: f64 = 256.0;
/// Where the projection's square ends.
const MOST_LATITUDE: f64 = 85.051;
const EQUATOR_METRES: f64 = 40_075_017.0;

/// Positions are shares of the world's width, from its top left corner.
pub(super) struct Projection {
    middle: (f64, f64),
    /// The width of the whole world, in the drawing's units.
    world: f64,
}

pub(super) struct Tile {
    pub address: String,
    pub left: f64,
    pub top: f64,
    pub size: f64,
}

fn across(longitude: f64) -> f64 {
    (longitude / 360.0 + 0.5).rem_euclid(1.0)
}

fn down(latitude: f64) -> f64 {
    0.5 - latitude.clamp(-MOST_LATITUDE, MOST_LATITUDE).to_radians().tan().asinh() / TAU
}

fn latitude(down: f64) -> f64 {
    (PI * (1.0 - 2.0 * down)).sinh().atan().to_degrees()
}

/// "33.9°S".
pub(super) fn degrees(angle: f64, [positive, negative]: [&str; 2]) -> String {
    let size = rounded((angle.abs() * 1e4).round() / 1e4, 4);
    let side = if angle < 0.0 { negative } else { positive };
    format!("{size}°{}", if size == "0" || size == "180" { "" } else { side })
}

impl Projection {
    /// Takes latitudes and longitudes. The map is cut at the widest gap between them, wherever the antimeridian is.
    pub fn around(places: &[(f64, f64)]) -> Self {
        let mut xs: Vec<f64> = places.iter().map(|place| across(place.1)).collect();
        xs.sort_by(f64::total_cmp);
        let next = xs.iter().skip(1).copied().chain(xs.first().map(|first| first + 1.0));
        let gaps = xs.iter().zip(next).map(|(x, next)| (next - x, next));
        let (gap, west) = gaps.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0.0));
        let (north, south) = extent(places.iter().map(|place| down(place.0)));
        let fitted = (WIDTH * 0.7 / (1.0 - gap).max(1e-12)).min(HEIGHT * 0.68 / (south - north).max(1e-12));
        Self { middle: (west + (1.0 - gap) / 2.0, (north + south) / 2.0), world: fitted.min(TILE * 2f64.powi(15)) }
    }

    /// Shares of the drawing's width and height.
    pub fn spot(&self, latitude: f64, longitude: f64) -> (f64, f64) {
        let east = (across(longitude) - self.middle.0 + 0.5).rem_euclid(1.0) - 0.5;
        (0.5 + east * self.world / WIDTH, 0.5 + (down(latitude) - self.middle.1) * self.world / HEIGHT)
    }

    /// The left and right edges, then the top and bottom.
    fn edges(&self) -> [[f64; 2]; 2] {
        [(self.middle.0, WIDTH), (self.middle.1, HEIGHT)]
            .map(|(middle, size)| [-0.5, 0.5].map(|half| middle + half * size / self.world))
    }

    /// Meridians, then parallels: the share of the drawing at which each lies, and its label.
    pub fn graticule(&self) -> [Vec<(f64, String)>; 2] {
        let [xs, ys] = self.edges();
        let ([west, east], [north, south]) = (xs.map(|x| (x - 0.5) * 360.0), ys.map(|y| latitude(y.clamp(0.0, 1.0))));
        let lines = |low: f64, high: f64| {
            let step = Some(round_step((high - low) / 6.0))
                .filter(|&step| step <= 10.0)
                .unwrap_or(((high - low) / 180.0).ceil() * 30.0);
            ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |at| at as f64 * step)
        };
        let meridian =
            |it: f64| ((it - west) / (east - west), degrees((it + 180.0).rem_euclid(360.0) - 180.0, ["E", "W"]));
        let parallel = |it: f64| (self.spot(it, 0.0).1, degrees(it, ["N", "S"]));
        [lines(west, east).map(meridian).collect(), lines(south, north).map(parallel).collect()]
    }

    /// A round distance at the middle of the map, and its share of the width.
    pub fn scale(&self) -> (f64, String) {
        let width = EQUATOR_METRES * latitude(self.middle.1).to_radians().cos() * WIDTH / self.world;
        let metres = round_step(width / 12.0);
        (
            metres / width,
            if metres < 1000.0 { format!("{} m", figure(metres)) } else { format!("{} km", figure(metres / 1000.0)) },
        )
    }

    pub fn tiles(&self, template: &str) -> Vec<Tile> {
        let zoom = (self.world / TILE).log2().round().max(0.0) as u32;
        let side = 1i64 << zoom;
        let size = self.world / side as f64;
        let [xs, ys] = self.edges().map(|ends| ends.map(|end| end * side as f64));
        let covering = |[start, end]: [f64; 2]| start.floor() as i64..=end.floor() as i64;
        let tile = |x: i64, y: i64| Tile {
            address: template
                .replace("{z}", &zoom.to_string())
                .replace("{x}", &x.rem_euclid(side).to_string())
                .replace("{y}", &y.to_string()),
            left: (x as f64 - xs[0]) * size,
            top: (y as f64 - ys[0]) * size,
            size,
        };
        covering(ys).filter(|y| (0..side).contains(y)).flat_map(|y| covering(xs).map(move |x| tile(x, y))).collect()
    }
}
