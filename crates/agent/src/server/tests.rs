use clark_protocol::Author;
use futures::{StreamExt, TryStreamExt};

use super::stand_in::{Answer, StandIn, deltas, says, status, whole};
use super::*;
use crate::Output;
use crate::tests::{Transcript, call, person, request};

const TIMER: &str = r#"{"minutes":5,"sound":"bell"}"#;

/// One piece of a call. An empty `id` or `name` is left out, as is a missing index.
fn fragment(index: Option<u32>, id: &str, name: &str, arguments: &str) -> Value {
    let mut fragment = json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    for object in ["/function", ""] {
        let fields = fragment.pointer_mut(object).unwrap().as_object_mut().unwrap();
        fields.retain(|_, value| !value.is_null() && value != "");
    }
    json!({"tool_calls": [fragment]})
}

async fn outputs(model: &ServerModel) -> Result<Vec<Output>, ModelError> {
    model.stream(&request("hello")).await?.try_collect().await
}

#[tokio::test]
async fn calls_are_neither_doubled_nor_merged_however_they_are_indexed() {
    let indexes = [(Some(0), Some(1)), (Some(1), Some(2)), (None, None), (Some(0), Some(0)), (Some(u32::MAX), Some(7))];
    for (first, second) in indexes {
        for (a, b) in [("a", "b"), ("", "")] {
            let in_pieces = [
                fragment(first, a, "f", ""),
                fragment(first, "", "", r#"{"n":"#),
                fragment(first, "", "", "1}"),
                fragment(second, b, "f", ""),
                fragment(second, "", "", r#"{"n":2}"#),
            ];
            let at_once = [fragment(first, a, "f", r#"{"n":1}"#), fragment(second, b, "f", r#"{"n":2}"#)];
            let head_repeated =
                [fragment(first, a, "f", r#"{"n":"#), fragment(first, a, "f", "1}"), at_once[1].clone()];
            let server = StandIn::start([whole(&in_pieces), whole(&at_once), whole(&head_repeated)]).await;
            let expected = [call(a, "f", json!({"n": 1})), call(b, "f", json!({"n": 2}))].map(Output::Call);
            for _ in 0..3 {
                assert_eq!(outputs(&server.model()).await.unwrap(), expected, "{first:?} {second:?} {a:?}");
            }
        }
    }
}

#[tokio::test]
async fn interleaved_calls_keep_their_own_arguments_and_an_empty_fragment_is_no_call() {
    let pieces = [
        fragment(Some(0), "a", "f", r#"{"n":"#),
        fragment(Some(1), "b", "g", ""),
        fragment(Some(0), "", "", "1}"),
        fragment(Some(2), "", "", ""),
    ];
    let expected = [call("a", "f", json!({"n": 1})), call("b", "g", json!({}))].map(Output::Call);
    assert_eq!(outputs(&StandIn::start([whole(&pieces)]).await.model()).await.unwrap(), expected);
}

#[tokio::test]
async fn a_call_goes_back_with_its_result_and_signature_and_reasoning_is_not_said() {
    let signature = json!({"google": {"thought_signature": "abc"}});
    let first = [
        json!({"reasoning_content": "hmm"}),
        fragment(None, "a", "set_timer", TIMER),
        json!({"tool_calls": [{"extra_content": signature}]}),
    ];
    let server = StandIn::start([whole(&first), says("Đã xong.")]).await;
    assert_eq!(Transcript::of_answer(&server.model(), request("timer")).await.said(), "Đã xong.");
    let body = &server.seen()[1].body;
    let (sent, result) = (&body["messages"][2]["tool_calls"][0], &body["messages"][3]);
    assert_eq!(body["tools"][0]["function"]["name"], "set_timer");
    assert_eq!(sent["function"], json!({"name": "set_timer", "arguments": TIMER}));
    assert_eq!(sent["extra_content"], signature);
    assert_eq!(result, &json!({"role": "tool", "tool_call_id": sent["id"], "content": "Timer set"}));
}

#[tokio::test]
async fn the_address_name_and_key_are_used_as_given() {
    for (suffix, name, key) in
        [("", "org/model:7b", None), ("/", "a::b-high", Some("secret\n")), ("/chat/completions", "gpt-4o", Some(""))]
    {
        let server = StandIn::start([says("Hi.")]).await;
        outputs(&ServerModel::new(&(server.url.clone() + suffix), Some(name), key.map(Into::into)).unwrap())
            .await
            .unwrap();
        let seen = &server.seen()[0];
        assert!(seen.head.starts_with("post /v1/chat/completions "), "{}", seen.head);
        assert_eq!(seen.body["model"], name);
        let sent = seen.head.lines().find_map(|line| line.strip_prefix("authorization: "));
        assert_eq!(sent, (suffix == "/").then_some("bearer secret"));
    }
}

#[test]
fn a_bad_address_or_key_is_refused_at_once() {
    for address in ["", "localhost:11434", "ftp://localhost/v1"] {
        assert_eq!(ServerModel::new(address, None, None).err(), Some(ModelError::BadAddress));
    }
    assert_eq!(ServerModel::new("http://localhost/v1", None, Some("a\nb".into())).err(), Some(ModelError::BadKey));
}

#[test]
fn only_this_machine_bypasses_the_proxy() {
    let bypasses = |host| endpoint::is_this_machine(&format!("http://{host}:1/v1").parse().unwrap());
    assert!(
        ["localhost", "LOCALHOST.", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"].into_iter().all(bypasses)
    );
    assert!(!["localhost.example", "192.0.2.1"].into_iter().any(bypasses));
}

#[tokio::test]
async fn the_list_of_models_serves_to_prepare_choose_and_check() {
    let list = || status(200, r#"{"data": [{"id": "nomic-embed-text"}, {"id": "small:latest"}]}"#);
    let server = StandIn::start([list(), says("Hi."), list(), list(), status(200, r#"{"data": null}"#)]).await;
    let named = |name| ServerModel::new(&server.url, name, None).unwrap();
    let first = named(None);
    first.prepare(&request("hello")).await;
    outputs(&first).await.unwrap();
    assert!(server.seen()[0].head.starts_with("get /v1/models "));
    assert_eq!(server.seen()[1].body["model"], "small:latest");
    assert_eq!(named(Some("small")).check().await, Ok(()));
    assert_eq!(named(Some("large")).check().await, Err(ModelError::NoSuchModel("large".into())));
    assert_eq!(named(None).check().await, Err(ModelError::NoModels));
}

#[tokio::test]
async fn a_server_that_refuses_tools_gets_the_short_prompt_from_then_on() {
    for refusal in [
        status(400, r#"{"error": {"message": "library/small does not support tools"}}"#),
        status(500, r#"{"error": {"message": "tools param requires --jinja flag"}}"#),
        status(404, r#"{"error": {"message": "No endpoints found that support tool use"}}"#),
    ] {
        let server = StandIn::start([refusal, says("Hi."), says("Hi.")]).await;
        let model = server.model();
        outputs(&model).await.unwrap();
        outputs(&model).await.unwrap();
        for seen in &server.seen()[1..] {
            assert_eq!(seen.body.get("tools"), None);
            assert_eq!(seen.body["messages"][0]["content"], request("").instructions.without_tools);
        }
    }
}

#[tokio::test]
async fn tools_are_kept_when_only_reasoning_is_in_their_way() {
    let refusal = status(400, "Function tools with reasoning_effort are not supported");
    let server = StandIn::start([refusal, says("Hi.")]).await;
    outputs(&server.model()).await.unwrap();
    let body = &server.seen()[1].body;
    assert!(body["reasoning_effort"] == "none" && body["tools"].is_array(), "{body}");
}

#[tokio::test]
async fn history_is_shortened_until_the_server_can_read_it() {
    let overflow = || status(400, "the request exceeds the available context size");
    let server = StandIn::start([overflow(), says("Hi."), overflow()]).await;
    let messages = vec![person("old"), Message::from_text(Author::Model, "Yes."), person("new")];
    Transcript::of_answer(&server.model(), Request { messages, ..request("") }).await;
    assert_eq!(server.seen()[1].body["messages"][1]["content"], "new");
    assert_eq!(outputs(&server.model()).await, Err(ModelError::TooLong));
}

#[tokio::test]
async fn lasting_faults_are_named_and_not_retried() {
    let raw = |head: &str| Answer::Close(format!("HTTP/1.0 {head}\r\n\r\n"));
    for (answer, error) in [
        (status(401, "Incorrect API key provided: secret"), ModelError::Unauthorized),
        (status(404, r#"model "small" not found, try pulling it first"#), ModelError::NoSuchModel("small".into())),
        (status(404, "404 page not found"), ModelError::NotAChatServer),
        (status(200, "<html>Welcome</html>"), ModelError::NotAChatServer),
        (raw("307 X\r\nLocation: /elsewhere"), ModelError::NotAChatServer),
        (status(429, r#"{"error": {"code": "insufficient_quota"}}"#), ModelError::OutOfCredit),
        (raw("429 X\r\nRetry-After: 30"), ModelError::RateLimited),
        (status(503, r#"{"error": {"message": "Loading model"}}"#), ModelError::Loading),
        (status(400, "bad temperature"), ModelError::Refused(400)),
        (whole(&vec![fragment(None, "", "f", "{}"); 100]), ModelError::Runaway),
    ] {
        let server = StandIn::start([answer, says("Hi.")]).await;
        assert_eq!(outputs(&server.model()).await, Err(error));
    }
}

#[tokio::test]
async fn a_passing_fault_is_retried_once() {
    let server = StandIn::start([Answer::Close(String::new()), says("Hi."), status(502, ""), status(502, "")]).await;
    assert_eq!(outputs(&server.model()).await, Ok(vec![Output::Text("Hi.".into())]));
    assert_eq!(outputs(&server.model()).await, Err(ModelError::ServerFault));
    assert_eq!(server.seen().len(), 4);
}

#[tokio::test]
async fn a_refused_connection_is_unreachable() {
    // Bound but not listening, so that no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let model = ServerModel::new(&format!("http://{}/v1", socket.local_addr().unwrap()), Some("small"), None).unwrap();
    assert!(outputs(&model).await.unwrap_err().is_unreachable());
    assert!(model.check().await.unwrap_err().is_unreachable());
}

#[tokio::test]
async fn https_to_a_plain_server_is_not_worth_waiting_for() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model = ServerModel::new(&format!("https://{}/v1", listener.local_addr().unwrap()), None, None).unwrap();
    let server = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        tokio::io::AsyncWriteExt::write_all(&mut socket, b"HTTP/1.0 400 Bad Request\r\n\r\n").await.unwrap();
        socket
    };
    assert_eq!(tokio::join!(model.check(), server).0, Err(ModelError::Insecure));
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_an_error_and_runs_no_call() {
    let start = deltas(&[json!({"content": "Sure"}), fragment(Some(0), "a", "set_timer", TIMER)]);
    for (end, error) in [
        ("", ModelError::BrokenOff),
        ("data: {\"choi", ModelError::BrokenOff),
        ("data: {\"error\": {\"message\": \"oops\"}}\n\n", ModelError::ServerFault),
    ] {
        let server = StandIn::start([Answer::Close(start.clone() + end), says("Again.")]).await;
        let (turn, outcome) = Transcript::of(&server.model(), request("timer")).await;
        assert_eq!((turn.said().as_str(), turn.ran.len(), outcome), ("Sure", 0, Err(error)));
    }
}

#[tokio::test]
async fn a_finish_reason_is_enough_to_end_a_stream() {
    let stream = deltas(&[json!({"content": "Hi."})]) + "data: {\"choices\": [{\"finish_reason\": \"stop\"}]}\n\n";
    let server = StandIn::start([Answer::Close(stream)]).await;
    assert_eq!(outputs(&server.model()).await, Ok(vec![Output::Text("Hi.".into())]));
}

#[tokio::test]
async fn text_arrives_before_the_stream_ends_and_dropping_it_hangs_up() {
    let server = StandIn::start([Answer::Hold(deltas(&[json!({"content": "Hi"})]))]).await;
    let model = server.model();
    let mut stream = model.stream(&request("hello")).await.unwrap();
    assert_eq!(stream.next().await, Some(Ok(Output::Text("Hi".into()))));
    drop(stream);
    server.client_left.notified().await;
}

#[tokio::test]
async fn a_silent_server_is_given_up_on() {
    let brief = Duration::from_millis(20);
    for (sent, first) in [(String::new(), brief), (deltas(&[json!({"content": "Hi"})]), PATIENCE.first)] {
        let server = StandIn::start([Answer::Hold(sent)]).await;
        let model = ServerModel { patience: Patience { first, next: brief }, ..server.model() };
        assert_eq!(outputs(&model).await, Err(ModelError::Stalled));
    }
}
