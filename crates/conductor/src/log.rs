//! A turn's reply so far. Each reader goes at its own pace, so a slow one holds nothing up.

use clark_protocol::Reply;
use futures::StreamExt;
use futures::stream::BoxStream;
use tokio::sync::watch;

#[derive(Default)]
pub struct Log(watch::Sender<Vec<Reply>>);

impl Log {
    pub fn push(&self, reply: Reply) {
        self.0.send_modify(|replies| replies.push(reply));
    }

    /// The answer's text so far.
    pub fn text(&self) -> String {
        let replies = self.0.borrow();
        replies
            .iter()
            .filter_map(|reply| if let Reply::Delta { text } = reply { Some(&**text) } else { None })
            .collect()
    }

    pub async fn ended(&self) {
        // The sender is `self`, so the wait cannot fail.
        let _ = self.0.subscribe().wait_for(|replies| replies.last().is_some_and(Reply::is_last)).await;
    }

    /// Every reply from the first. It ends with the last, or when a draft is dropped.
    pub fn follow(&self) -> BoxStream<'static, Reply> {
        futures::stream::unfold(Some((self.0.subscribe(), 0)), |reader| async move {
            let (mut replies, read) = reader?;
            let reply = replies.wait_for(|replies| replies.len() > read).await.ok()?[read].clone();
            let next = (!reply.is_last()).then_some((replies, read + 1));
            Some((reply, next))
        })
        .boxed()
    }
}
