//! What an automation makes of a signal. Pure.

use clark_language::when_clock_reads;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::automation::{Action, Automation, Occurrence, Trigger};

/// After this a task is offered rather than run: the person may have moved on.
pub const STALE: SignedDuration = SignedDuration::from_mins(15);
const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// Every minute for a week.
const MOST_PASSED: usize = 7 * 24 * 60;
const MOST_TASKS_AN_HOUR: usize = 30;
const MOST_REMINDERS_AN_HOUR: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    Nothing,
    Act,
    OfferLate,
    /// Its own run may have caused the signal.
    OfferEcho,
    Pause,
}

impl Automation {
    pub fn most_an_hour(&self) -> usize {
        if matches!(self.action, Action::Task { .. }) { MOST_TASKS_AN_HOUR } else { MOST_REMINDERS_AN_HOUR }
    }

    pub fn hear(&mut self, signal: &Occurrence, now: &ZonedDateTime) -> Response {
        let (at, now) = (signal.at.to_zoned_datetime(now.time_zone().clone()), now.timestamp());
        if self.is_paused || signal.makers.surely.contains(&self.number) || !self.conditions.admit_time(&at) {
            return Response::Nothing;
        }
        // A schedule sets its own pace.
        if !matches!(self.trigger, Trigger::Schedule(_)) {
            self.recent.retain(|earlier| now.duration_since(*earlier).abs() < HOUR);
            self.recent.push(now);
        }
        let response = if self.recent.len() > self.most_an_hour() {
            self.pause();
            Response::Pause
        } else if signal.makers.perhaps.contains(&self.number) {
            Response::OfferEcho
        } else if matches!(self.action, Action::Task { .. }) && now.duration_since(signal.at) > STALE {
            Response::OfferLate
        } else {
            self.ran(now);
            return Response::Act;
        };
        self.offered = Some(signal.clone());
        response
    }

    pub fn ran(&mut self, now: Timestamp) {
        (self.last, self.offered) = (Some(now), None);
    }

    /// Moves a schedule past `now`. All the times that it has missed are one signal, which is late only if all are.
    pub fn tick(&mut self, now: &ZonedDateTime) -> Option<Occurrence> {
        let due = self.next.filter(|due| *due <= now.timestamp())?;
        let lately = self.first_after(&(now - STALE)).filter(|at| (due..=now.timestamp()).contains(at));
        self.aim(now);
        Some(Occurrence { automation: self.number, at: lately.unwrap_or(due), ..Occurrence::default() })
    }

    pub fn pause(&mut self) {
        (self.is_paused, self.next, self.reading) = (true, None, None);
    }

    /// What was missed meanwhile is not made up for.
    pub fn resume(&mut self, now: &ZonedDateTime) {
        self.is_paused = false;
        self.aim(now);
        self.recent.clear();
    }

    /// Whether nothing is left for it to do after this response.
    pub fn is_spent(&self, response: Response) -> bool {
        let is_past = matches!(self.trigger, Trigger::Schedule(_)) && response == Response::Nothing;
        self.is_once && (response == Response::Act || is_past)
    }

    /// Returns whether its next time has moved.
    pub fn follow_zone(&mut self, zone: &TimeZone) -> bool {
        let next = self.reading.and_then(|reading| when_clock_reads(reading, zone)).or(self.next);
        std::mem::replace(&mut self.next, next) != next
    }

    fn aim(&mut self, now: &ZonedDateTime) {
        let is_wall_clock = matches!(&self.trigger, Trigger::Schedule(when) if when.is_wall_clock());
        self.next = self.first_after(now);
        self.reading = self.next.filter(|_| is_wall_clock).map(|next| now.time_zone().to_datetime(next));
    }

    fn first_after(&self, after: &ZonedDateTime) -> Option<Timestamp> {
        let Trigger::Schedule(when) = &self.trigger else { return None };
        // Times that the conditions rule out are passed over, so that the next run shown is a real one.
        let mut times = std::iter::successors(when.next_after(after), |time| when.next_after(time)).take(MOST_PASSED);
        times.find(|time| self.conditions.admit_time(time)).map(|time| time.timestamp())
    }
}

impl Occurrence {
    /// The automations that have led to a run for this signal, with the one that runs.
    pub fn lineage(&self) -> Vec<u64> {
        let mut all = [&self.makers.surely[..], &self.makers.perhaps, &[self.automation]].concat();
        all.sort_unstable();
        all.dedup();
        all
    }
}
