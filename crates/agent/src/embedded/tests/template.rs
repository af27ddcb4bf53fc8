use super::*;

fn render(source: &str, request: &Request) -> String {
    let messages = crate::chat::messages(request, &request.messages, &request.tools);
    let tools: Vec<_> = request.tools.iter().map(tool_json).collect();
    Template::new(source, "", "<|im_end|>").unwrap().render(messages, &tools).unwrap()
}

#[test]
fn tools_calls_and_results_render_with_python_style_json() {
    let mut request = request("Hẹn giờ");
    request.tools[0].schema = json!({});
    request
        .messages
        .extend([calling(call("a", "set_timer", json!({"z": "it's <ồ> \\u0027", "a": 1}))), result("a", "Set")]);
    let expected = r#"<|im_start|>system
You are Clark. Use your tools. {"name": "set_timer", "description": "Sets a timer", "parameters": {}}<|im_end|>
<|im_start|>user
Hẹn giờ<|im_end|>
<|im_start|>assistant
<tool_call>{"name": "set_timer", "arguments": {"z": "it's <ồ> \\u0027", "a": 1}}</tool_call><|im_end|>
<|im_start|>tool
Set<|im_end|>
<|im_start|>assistant
"#;
    assert_eq!(render(TOOLS_TEMPLATE, &request), expected);
}

#[test]
fn what_a_template_supports_is_found_by_trying_it() {
    let support = |source: &str| Template::new(source, "", "").map(|template| template.support);
    assert_eq!(support(TOOLS_TEMPLATE), Ok(Support::Tools));
    let calls_in_xml = TOOLS_TEMPLATE.replace("{{ call.function | tojson }}", "<function={{ call.function.name }}>");
    assert_eq!(support(&calls_in_xml), Ok(Support::System));
    assert_eq!(support("{% for %}"), Err(ModelError::BadTemplate));
    assert_eq!(support("tools <tool_call>"), Err(ModelError::BadTemplate));
}

#[test]
fn a_template_with_no_system_role_still_gets_the_instructions_and_an_opened_thought_is_closed() {
    let source =
        "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}<think>";
    assert_eq!(render(source, &request("Hi")), "You are Clark. Use your tools.\n\nHi<think>\n</think>\n\n");
}
