#![cfg(target_os = "linux")]

use std::time::{Duration, Instant};

use clark_audio::{Capture, DeviceChoice, DeviceState, Endpoint, EndpointEvent, Outlook, SoundId, list_devices};

use crate::server::{PULSE, Running, Watched, hum, isolated, pactl, plug, server, tape};
use crate::signal::{assert_tone, tone};

const STEREO: &str = "rate=48000 channels=2";
const HEADSET: &str = "rate=16000 channels=1";

fn ready() -> Watched {
    let mut clark = Watched::start(DeviceChoice::default());
    clark.until_states("Ready", "Ready");
    clark
}

fn until_played(clark: &mut Watched, wanted: u64) {
    clark.until(|_, event| matches!(event, EndpointEvent::Played(id) if id.0 == wanted));
}

/// Hears a tone on one channel of the device, and plays it another.
#[track_caller]
fn assert_works(clark: &mut Watched, device: &str, channel: &str) {
    let person = hum(device, channel, 700.0);
    clark.until_heard(700.0);
    drop(person);
    clark.until(|_, event| matches!(event, EndpointEvent::Frame(frame) if frame.samples == [0; 160]));
    let mut speaker = tape(device);
    clark.device.play(SoundId(1), tone(440.0, 22_050, 1.0));
    assert_tone(&speaker.next_sound(), 440.0, "played");
    until_played(clark, 1);
}

#[test]
fn devices_that_offer_only_44_or_48_khz_stereo_integers_work() {
    let stereo_integers = "pcm.!default { type linear slave { format S16_LE pcm { type multi
        slaves.a { pcm { type mmap_emul slave.pcm { type pulse } } channels 2 }
        bindings.0 { slave a channel 0 } bindings.1 { slave a channel 1 } } } }";
    isolated(stereo_integers, || {
        for rate in [44_100, 48_000] {
            let _server = server();
            plug("card", &format!("rate={rate} channels=2 format=s16le"));
            assert_works(&mut ready(), "card", "front-right");
        }
    });
}

#[test]
fn with_no_devices_nothing_waits_and_a_late_one_is_picked_up() {
    isolated(PULSE, || {
        let mut clark = Watched::start(DeviceChoice::default());
        clark.until_states("Missing", "Missing");
        assert!(matches!(&clark.microphone, Some(DeviceState::Missing { why }) if why.contains("sound server")));
        clark.device.play(SoundId(9), tone(440.0, 8_000, 120.0));
        clark.until(|_, event| matches!(event, EndpointEvent::Started(SoundId(9))));
        until_played(&mut clark, 9);

        let _server = server();
        plug("card", STEREO);
        clark.until_states("Ready", "Ready");
        assert_works(&mut clark, "card", "front-left");
    });
}

#[test]
fn a_broken_alsa_configuration_is_a_missing_device() {
    isolated("pcm.!default {{{", || {
        Watched::start(DeviceChoice::default()).until_states("Missing", "Missing");
        assert!(list_devices().speakers.is_empty());
    });
}

#[test]
fn a_device_that_is_unplugged_and_returns_in_another_format_is_missed_and_then_works() {
    isolated(PULSE, || {
        let _server = server();
        let unplug = plug("card", STEREO);
        let (mut clark, person) = (ready(), hum("card", "front-left", 300.0));
        clark.until_heard(300.0);
        pactl(&unplug);
        drop(person);
        clark.until_states("Missing", "Missing");
        plug("card", HEADSET);
        clark.until_states("Ready", "Ready");
        assert_works(&mut clark, "card", "mono");
    });
}

#[test]
fn streams_that_stop_with_no_error_are_missed_and_then_work() {
    isolated(PULSE, || {
        let server = server();
        plug("card", STEREO);
        let mut clark = ready();
        // The first is what sleep does to a device.
        for (stop, go) in [("suspend-sink card 1", "suspend-sink card 0"), ("STOP", "CONT")] {
            let order = |order: &str| if order.contains(' ') { drop(pactl(order)) } else { server.signal(order) };
            order(stop);
            clark.until_states("Missing", "Missing");
            order(go);
            clark.until_states("Ready", "Ready");
            assert_works(&mut clark, "card", "front-left");
        }
    });
}

#[test]
fn a_closed_microphone_has_no_stream_and_stays_closed_when_the_server_restarts() {
    isolated(PULSE, || {
        let first = server();
        plug("card", STEREO);
        let mut clark = Watched::start(DeviceChoice { capture: Capture::Closed, ..Default::default() });
        let streams = || pactl("list short source-outputs").lines().count();
        clark.until_states("Closed", "Ready");
        assert_eq!(streams(), 0);
        clark.device.open_microphone();
        clark.until_states("Ready", "Ready");
        assert_eq!(streams(), 1);
        clark.device.close_microphone();
        clark.until_states("Closed", "Ready");
        assert_eq!(streams(), 0);

        drop(first);
        clark.until_states("Closed", "Missing");
        let _second = server();
        plug("card", HEADSET);
        clark.until_states("Closed", "Ready");
        assert_eq!(streams(), 0);
        clark.device.open_microphone();
        assert_works(&mut clark, "card", "mono");
    });
}

#[test]
fn a_speaker_that_is_not_needed_is_closed_and_opens_again_for_the_whole_of_a_sound() {
    isolated(PULSE, || {
        let _server = server();
        plug("card", STEREO);
        let (mut clark, person) = (ready(), hum("card", "front-left", 700.0));
        clark.until_heard(700.0);
        let streams = || pactl("list short sink-inputs").lines().count();
        let with_clark = streams();
        let until_streams = |clark: &mut Watched, count| clark.until(|_, _| streams() == count);
        clark.device.expect(Outlook::Quiet);
        until_streams(&mut clark, with_clark - 1);
        clark.device.expect(Outlook::Sound);
        until_streams(&mut clark, with_clark);
        clark.device.expect(Outlook::Quiet);
        until_streams(&mut clark, with_clark - 1);
        assert!(matches!(clark.speaker, Some(DeviceState::Ready { .. })));
        drop(person);
        assert_works(&mut clark, "card", "front-left");
    });
}

#[test]
fn capture_does_not_spin_when_another_program_makes_the_servers_blocks_small_and_uneven() {
    isolated(PULSE, || {
        let _server = server();
        plug("card", STEREO);
        let (mut clark, _call) = (ready(), Running::start("pacat", "-d card --latency-msec=7 /dev/zero"));
        let hundredths_used = || -> u32 {
            let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
            stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2).map(|it| it.parse::<u32>().unwrap()).sum()
        };
        let (before, mut frames) = (hundredths_used(), 0..300);
        clark.until(|_, event| matches!(event, EndpointEvent::Frame(_)) && frames.next().is_none());
        // Spinning takes 60 and more, and listening about 6.
        assert!(hundredths_used() - before < 30);
    });
}

#[test]
fn both_sides_follow_the_default_and_a_reply_keeps_its_pitch_in_the_new_format() {
    isolated(PULSE, || {
        let _server = server();
        plug("music", STEREO);
        plug("call", HEADSET);
        plug("voice", HEADSET);
        plug("webcam", STEREO);
        pactl("set-default-sink music");
        pactl("set-default-source webcam.monitor");
        let (mut clark, mut music, mut call) = (ready(), tape("music"), tape("call"));
        clark.device.play(SoundId(1), tone(440.0, 22_050, 60.0));
        assert_tone(&music.next_sound(), 440.0, "before");
        pactl("set-default-source voice.monitor");
        pactl("set-default-sink call");
        assert_tone(&call.next_sound(), 440.0, "after");
        clark.device.clear();
        let _person = hum("voice", "mono", 700.0);
        clark.until_heard(700.0);
    });
}

#[test]
fn a_microphone_muted_by_the_system_is_silent_until_it_is_unmuted() {
    isolated(PULSE, || {
        let _server = server();
        plug("card", STEREO);
        let (mut clark, _person) = (ready(), hum("card", "front-left", 700.0));
        pactl("set-source-mute card.monitor 1");
        clark.until_states("Silent", "Ready");
        pactl("set-source-mute card.monitor 0");
        clark.until_states("Ready", "Ready");
    });
}

#[test]
fn devices_are_listed_and_chosen_by_part_of_a_name() {
    let named = r#"defaults.namehint.showall off
        pcm.ear { type pulse device "usb.monitor" hint { show on description "Desk USB Microphone" } }
        pcm.mouth { type pulse device "usb" hint { show on description "Kitchen Speaker" } }"#;
    isolated(&format!("{PULSE}\n{named}"), || {
        let _server = server();
        plug("card", STEREO);
        plug("usb", STEREO);
        pactl("set-default-sink card");
        pactl("set-default-source card.monitor");
        assert!(list_devices().microphones.contains(&"Desk USB Microphone".into()));
        let choose = |microphone: &str| DeviceChoice {
            microphone: Some(microphone.into()),
            speaker: Some("kitchen".into()),
            ..Default::default()
        };
        let mut clark = Watched::start(choose("usb"));
        clark.until_states("Ready { name: \"Desk USB Microphone\"", "Ready { name: \"Kitchen Speaker\"");
        assert_works(&mut clark, "usb", "front-left");
        Watched::start(choose("attic")).until_states(r#"Missing { why: "no microphone has \"attic\""#, "Ready");
    });
}

#[test]
fn a_device_with_no_clock_is_held_to_real_time() {
    isolated("pcm.!default { type null }", || {
        let began = Instant::now();
        let mut clark = ready();
        clark.device.play(SoundId(1), tone(440.0, 22_050, 3.0));
        until_played(&mut clark, 1);
        assert!(began.elapsed() > Duration::from_millis(900));
    });
}
