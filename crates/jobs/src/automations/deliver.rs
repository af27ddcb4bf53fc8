//! From a due record to a reminder or a task.

use clark_language::Sentence;
use clark_pack::{Mandate, News, Record, Signal, StoreError};

use super::automation::{Action, Automation, Occurrence, Trigger};
use super::machine::Response;
use super::{Automations, wording};
use crate::tasks::{Makers, Run, lineage_of};

impl Automations {
    pub(super) async fn deliver(&self, key: String) -> Result<(), StoreError> {
        let _changing = self.0.changing.lock().await;
        let (host, now) = (&self.0.host, self.0.host.now());
        // Read again, since it may have been paused or deleted while it waited.
        let records = host.records().await?;
        let Some(record) = records.iter().find(|record| record.key == key) else { return Ok(()) };
        let mut all = records.iter().filter_map(Automation::of);

        if let Some(mut automation) = Automation::of(record) {
            let Some(signal) = automation.tick(&now) else { return Ok(()) };
            // A repeat collapses into a run that has yet to start, or slow work would pile up.
            let is_owed = !automation.is_once && self.0.tasks.has_queued(automation.number).await?;
            let response = if is_owed { Response::Nothing } else { automation.hear(&signal, &now) };
            self.respond(automation, &signal, response, Vec::new()).await
        } else if let Some(signal) = Occurrence::of(record) {
            let Some(mut automation) = all.find(|automation| automation.number == signal.automation) else {
                return host.change(vec![key], Vec::new()).await;
            };
            let response = automation.hear(&signal, &now);
            self.respond(automation, &signal, response, vec![key]).await
        } else if let Some(News::Signal(signal)) = News::of(record) {
            let at = record.due.unwrap_or(now.timestamp());
            let each = all.filter_map(|automation| Some(Occurrence { at, ..of_timer(&automation, &signal)? }.record()));
            host.change(vec![key], each.collect()).await
        } else {
            // It cannot be read. Left due, it would come again for ever.
            host.change(Vec::new(), vec![Record { due: None, ..record.clone() }]).await
        }
    }

    /// Stores the automation and what it does, and removes the `consumed` records, all or nothing.
    pub(super) async fn respond(
        &self,
        automation: Automation,
        signal: &Occurrence,
        response: Response,
        mut consumed: Vec<String>,
    ) -> Result<(), StoreError> {
        let is_spent = automation.is_spent(response);
        consumed.extend(is_spent.then(|| automation.key()));
        let kept = Vec::from_iter((!is_spent).then(|| automation.record()));
        if let (Response::Act, Action::Task { goal, folder, mandate }) = (response, &automation.action) {
            let run = Run {
                automation: automation.number,
                mandate: Mandate { subjects: signal.files.clone(), ..mandate.clone() },
                folder: folder.clone(),
                payload: signal.payload.clone(),
                is_vietnamese: automation.is_vietnamese,
            };
            self.0.tasks.add_run((goal.clone(), run, &signal.lineage()), consumed, kept).await?;
        } else {
            let notice = wording::notice(&automation, signal, response, &self.0.host.now());
            self.0.host.change_and_tell(consumed, kept, notice.into_iter().map(News::Notice).collect()).await?;
        }
        if is_spent || response == Response::Pause {
            self.0.stirred.notify_one();
        }
        Ok(())
    }
}

fn of_timer(automation: &Automation, signal: &Signal) -> Option<Occurrence> {
    let Trigger::Timer { name } = &automation.trigger else { return None };
    let as_words = |name: &Option<String>| Sentence::new(name.as_deref()?);
    (signal.kind == "timer" && (name.is_none() || as_words(name) == as_words(&signal.name))).then(|| {
        let summary = wording::timer_ended(signal.name.as_deref(), automation.language());
        Occurrence {
            automation: automation.number,
            // A name that the automation holds tells its task nothing new.
            payload: name.is_none().then(|| summary.clone()),
            summary: Some(summary),
            makers: Makers { surely: signal.cause.iter().flat_map(lineage_of).collect(), perhaps: Vec::new() },
            ..Occurrence::default()
        }
    })
}
