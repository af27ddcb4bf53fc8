use super::world;
use crate::machine::Waking;

fn check(script: &str, expected: &str) {
    world::check(Waking::ByPhrase, script, expected);
}

/// The script follows a question whose answer plays from 2,390 to 5,390 ms.
fn after_a_question(script: &str, expected: &str) {
    check(
        &format!("0-2000 Hey Clark, how far is the moon?\n{script}"),
        &format!("2090 draft how far is the moon?\n2240 commit\n{expected}"),
    );
}

#[test]
fn a_finished_sentence_is_drafted_at_the_pause_and_committed_soon_after() {
    after_a_question("", "");
}

#[test]
fn talk_without_the_phrase_does_nothing() {
    check("0-2000 What time is it?", "");
}

#[test]
fn an_open_microphone_needs_no_phrase() {
    world::check(
        Waking::OpenMicrophone,
        "0-2000 What time is it?",
        "2090 draft What time is it? (no phrase)\n2240 commit",
    );
}

#[test]
fn a_request_is_one_turn_however_long_after_the_phrase_it_comes() {
    check("0-600 Hey Clark\n900-2000 What time is it?", "2090 draft What time is it?\n2240 commit");
    check("0-600 Hey Clark\n2600-3700 What time is it?", "1200 cue Wake\n3790 draft What time is it?\n3940 commit");
}

#[test]
fn the_phrase_alone_or_with_a_cough_asks_nothing_but_a_thank_you_passes() {
    check("0-600 Hey Clark\n8000-9000 What time is it?", "1200 cue Wake");
    check(
        "0-600 Hey Clark\n2000-2300 (cough)\n4000-4500 Thank you.",
        "1200 cue Wake\n4590 draft Thank you.\n4740 commit",
    );
}

#[test]
fn an_unfinished_sentence_is_waited_for() {
    check("0-2000 Hey Clark, could you\n3500-5000 explain chess?", "5090 draft could you explain chess?\n5240 commit");
    check("0-2000 Hey Clark, tell me about the", "3600 draft tell me about the\n4000 commit");
}

#[test]
fn a_draft_is_dropped_when_the_person_goes_on() {
    check(
        "0-2000 Hey Clark, what time is it\n2150-3000 in London?",
        "2090 draft what time is it\n2400 withdraw\n3090 draft what time is it in London?\n3240 commit",
    );
}

#[test]
fn a_draft_outlives_the_last_consonant() {
    check("0-2000 Hey Clark, who wrote Moby Dick?\n2070-2130 (cough)", "2090 draft who wrote Moby Dick?\n2370 commit");
}

#[test]
fn after_cutting_in_both_halves_become_one_message() {
    check(
        "0-2000 Hey Clark, what time is it\n2800-3500 in London?",
        "2090 draft what time is it\n2240 commit\n2850 pause\n3590 cut
         4200 draft what time is it in London? (replacing)\n4600 commit",
    );
}

#[test]
fn a_long_request_with_pauses_arrives_whole() {
    let script: String = (1..10).map(|n| format!("{}-{} It was cold.\n", n * 4000 + 800, n * 4000 + 4000)).collect();
    let whole = format!("write this down.{}", " It was cold.".repeat(9));
    check(
        &format!("0-4000 Hey Clark, write this down.\n{script}"),
        &format!(
            "4090 draft write this down.\n4240 commit\n4850 pause\n8090 cut
             8700 draft write this down. It was cold. (replacing)\n9050 withdraw
             40900 draft {whole} (replacing)\n41300 commit"
        ),
    );
}

#[test]
fn a_follow_up_counts_if_it_starts_within_six_seconds() {
    after_a_question(
        "11380-17380 And how far is the sun?",
        "17470 draft And how far is the sun? (no phrase)\n17620 commit",
    );
    after_a_question("11600-13000 And how far is the sun?", "");
}

#[test]
fn follow_ups_cannot_chain_without_end() {
    let script: String = (1..30).map(|n| format!("{}-{} Why is that?\n", n * 6000, n * 6000 + 1000)).collect();
    let turn = |n: u64| format!("{} draft Why is that? (no phrase)\n{} commit\n", n * 6000 + 1090, n * 6000 + 1240);
    after_a_question(&script, &(1..=4).map(turn).collect::<String>());
}

#[test]
fn a_card_is_listened_to_for_eight_seconds_even_over_quieter_talk() {
    let asked = "2090 draft Quiz me about France.\n2240 commit";
    let script = "0-2000 Hey Clark, Quiz me about France.";
    check(&format!("{script}\n13500-13650 No."), &format!("{asked}\n13740 draft No. (no phrase)\n13890 commit"));
    check(&format!("{script}\n13700-13850 No."), asked);
    check(
        "0-2000 ~Hey Clark, Quiz me about France.\n9000-9200 Yeah.",
        "2510 draft Quiz me about France.\n2800 commit\n9710 draft Yeah. (no phrase)\n10000 commit",
    );
}

#[test]
fn cards_cannot_chain_without_end() {
    let script: String = (1..30).map(|n| format!("{}-{} Quiz me about France.\n", n * 6000, n * 6000 + 1000)).collect();
    let turn =
        |n: u64| format!("{} draft Quiz me about France. (no phrase)\n{} commit\n", n * 6000 + 1090, n * 6000 + 1240);
    check(
        &format!("0-2000 Hey Clark, Quiz me about France.\n{script}"),
        &format!("2090 draft Quiz me about France.\n2240 commit\n{}", (1..=8).map(turn).collect::<String>()),
    );
}

#[test]
fn talk_between_people_is_no_follow_up() {
    after_a_question("6000-8000 She asked the clerk for a second receipt.\n9000-9300 Okay.", "");
}

#[test]
fn among_other_voices_a_follow_up_needs_the_phrase() {
    check(
        "0-2000 ~Hey Clark, how far is the moon?\n3600-4500 Who said that?\n7000-8000 And the sun?",
        "2510 draft how far is the moon?\n2800 commit",
    );
}

#[test]
fn a_backchannel_a_cough_or_an_echo_only_pauses_the_reply() {
    for sound in ["Mm-hm.", "(cough)", "(echo) far away"] {
        after_a_question(&format!("4000-4300 {sound}"), "4050 pause\n4650 resume");
    }
}

#[test]
fn stop_ends_the_reply_and_asks_nothing() {
    after_a_question("4000-4300 Stop.", "4050 pause\n4540 cut");
    after_a_question("4000-4300 Stuff.", "4050 pause\n4540 cut");
    after_a_question("4000-4300 (echo) Stop.", "4050 pause\n4540 cut");
}

#[test]
fn anything_else_over_the_reply_is_a_new_turn() {
    after_a_question(
        "4000-4300 Yeah,\n4500-5500 but who said that?",
        "4050 pause\n5670 cut\n5670 draft Yeah, but who said that? (no phrase)\n5740 commit",
    );
}

#[test]
fn yeah_answers_a_question() {
    check(
        "0-2000 Hey Clark, Ask me something.\n6000-6300 Yeah.",
        "2090 draft Ask me something.\n2240 commit\n6390 draft Yeah. (no phrase)\n6540 commit",
    );
}

#[test]
fn the_phrase_over_a_reply_starts_afresh_even_right_after_the_request() {
    after_a_question(
        "2800-4000 Hey Clark, what time is it?",
        "2850 pause\n4170 cut\n4170 draft what time is it?\n4240 commit",
    );
}

#[test]
fn ringing_repeats_and_takes_only_a_dismissal_without_the_phrase() {
    check(
        "0 ring Your timer is done.\n4500-5500 What time is it?\n8500-8800 Stop.\n9100 silence",
        "0 cue Ring\n1000 say Your timer is done.\n4000 cue Ring\n8000 cue Ring\n8890 draft Stop. (no phrase)\n9040 commit",
    );
}

#[test]
fn a_ring_is_snoozed_without_the_phrase_but_only_while_it_rings() {
    for words in ["Snooze.", "Five more minutes."] {
        check(
            &format!("0 ring Wake up.\n2500-3300 {words}\n3600 silence\n20000-20800 {words}"),
            &format!("0 cue Ring\n1000 say Wake up.\n3470 cut\n3470 draft {words} (no phrase)\n3540 commit"),
        );
    }
}

#[test]
fn a_notice_waits_for_a_quiet_moment() {
    after_a_question("1000 notice The build is done.", "5390 say The build is done.");
}

#[test]
fn the_hotkey_stands_for_the_phrase_and_ends_a_reply() {
    after_a_question(
        "3000 hotkey\n4000-5000 What time is it?",
        "3000 cut\n3000 cue Wake\n5090 draft What time is it?\n5240 commit",
    );
}

#[test]
fn half_a_request_is_not_acted_on_when_the_microphone_goes() {
    check("0-2000 Hey Clark, delete the timer\n2100 deaf", "2090 draft delete the timer\n2100 withdraw");
}

#[test]
fn a_wake_from_across_the_room_is_heard_during_a_reply() {
    after_a_question(
        "4000-4400 (softly) Hey Clark\n4500-5500 What time is it?",
        "4450 pause\n5670 cut\n5670 draft What time is it?\n5740 commit",
    );
}

#[test]
fn the_start_of_an_aside_does_not_end_the_reply() {
    after_a_question("3600-4300 She asked the clerk\n4700-5500 for a second receipt.", "3650 pause\n5850 resume");
}

#[test]
fn a_long_conversation_nearby_is_dropped() {
    after_a_question("4000-60000 And do you know what?", "4050 pause\n24000 resume");
}

#[test]
fn a_reaction_right_after_the_request_is_a_turn_of_its_own() {
    after_a_question(
        "3100-4000 Wait, who said that?",
        "3150 pause\n4170 cut\n4170 draft Wait, who said that? (no phrase)\n4240 commit",
    );
}

#[test]
fn taking_a_request_back_reaches_the_conductor() {
    after_a_question(
        "3000-3600 Cancel that.",
        "3050 pause\n3770 cut\n3770 draft Cancel that. (no phrase)\n3840 commit",
    );
}

#[test]
fn a_stop_typed_elsewhere_ends_the_speech() {
    after_a_question("3000 hush", "3000 cut");
}

#[test]
fn a_stray_yeah_does_not_silence_a_timer_and_the_end_of_ringing_does_not_cut_a_notice() {
    check(
        "0 ring Done.\n200-500 Yeah.\n4500 notice You missed it.\n4501 silence",
        "0 cue Ring\n1000 say Done.\n4000 cue Ring\n4500 say You missed it.",
    );
}

#[test]
fn a_notice_does_not_take_the_turn_that_the_chime_gave() {
    check("0-600 Hey Clark\n1500 notice News.", "1200 cue Wake\n7500 say News.");
}

#[test]
fn a_bare_order_leaves_room_for_a_detail() {
    check(
        "0-2000 Hey Clark, make me a coffee\n2450-3000 with milk.",
        "2160 draft make me a coffee\n2700 withdraw\n3090 draft make me a coffee with milk.\n3240 commit",
    );
}

#[test]
fn a_soft_voice_can_only_say_stop() {
    after_a_question("4000-4300 (softly) Stop.", "4560 cut");
    after_a_question("4000-4300 (softly) Why?", "");
    after_a_question("4000-4300 (softly) (echo) stop", "");
}
