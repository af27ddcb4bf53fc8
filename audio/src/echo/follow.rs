//! Follows the echo's place in the playback while two clocks drift apart: a Kalman filter over
//! place and drift. Units are samples and frames.

use crate::FRAME;

const PPM: f64 = FRAME as f64 * 1e-6;
/// Standard deviations: of the drift before anything is known, of its change in a frame, and of a
/// measured place.
const ANY_DRIFT: f64 = 100.0 * PPM;
const WANDER: f64 = 0.03 * PPM;
const MEASUREMENT: f64 = 0.2;
/// Two places this close are the same.
pub(super) const SAME_PLACE: f64 = 2.0;

pub(super) struct Follower {
    place: f64,
    drift: f64,
    place_variance: f64,
    covariance: f64,
    drift_variance: f64,
}

impl Follower {
    pub fn new(place: f64) -> Self {
        Self {
            place,
            drift: 0.0,
            place_variance: MEASUREMENT.powi(2),
            covariance: 0.0,
            drift_variance: ANY_DRIFT.powi(2),
        }
    }

    /// The position in the playback that the microphone's latest sample heard.
    pub fn place(&self) -> f64 {
        self.place
    }

    /// One frame passes, with or without playback.
    pub fn step(&mut self) {
        self.place += FRAME as f64 + self.drift;
        self.place_variance += 2.0 * self.covariance + self.drift_variance;
        self.covariance += self.drift_variance;
        self.drift_variance += WANDER.powi(2);
    }

    /// Whether drift can explain this measurement.
    pub fn expects(&self, measured: f64) -> bool {
        (measured - self.place).abs() < SAME_PLACE + 3.0 * self.place_variance.sqrt()
    }

    pub fn correct(&mut self, measured: f64) {
        let total = self.place_variance + MEASUREMENT.powi(2);
        let (to_place, to_drift) = (self.place_variance / total, self.covariance / total);
        let error = measured - self.place;
        self.place += to_place * error;
        self.drift += to_drift * error;
        self.drift_variance -= to_drift * self.covariance;
        self.covariance *= 1.0 - to_place;
        self.place_variance *= 1.0 - to_place;
    }

    /// The delay changed at a stroke, as after a dropout. The drift is kept, but trusted less, in
    /// case it was the cause.
    pub fn jump(&mut self, place: f64) {
        *self = Self { drift: self.drift, drift_variance: (0.3 * ANY_DRIFT).powi(2), ..Self::new(place) };
    }
}
