//! A private PulseAudio server, and a `Device` that talks to it.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use clark_audio::{Device, DeviceChoice, DeviceState, EndpointEvent};

use crate::signal::tone;

const FOLDER: &str = "CLARK_TEST_SOUND_FOLDER";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
pub const PULSE: &str = "pcm.!default { type pulse }";

/// ALSA and PulseAudio are configured through the environment, so the calling test runs again in
/// a process of its own.
pub fn isolated(alsa_config: &str, test: impl FnOnce()) {
    if env::var_os(FOLDER).is_some() {
        return test();
    }
    let folder = tempfile::tempdir().unwrap();
    let inside = |name| folder.path().join(name);
    fs::write(inside("asound.conf"), alsa_config).unwrap();
    fs::write(inside("client.conf"), "autospawn = no\n").unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env(FOLDER, folder.path())
        .env("ALSA_CONFIG_PATH", inside("asound.conf"))
        .env("PULSE_SERVER", format!("unix:{}", inside("socket").display()))
        .env("PULSE_CLIENTCONFIG", inside("client.conf"))
        .env("PULSE_COOKIE", inside("cookie"))
        .env("PULSE_RUNTIME_PATH", inside("run"))
        .env("PULSE_STATE_PATH", inside("state"))
        .output()
        .unwrap();
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(out.contains("1 passed") && errors.is_empty(), "{out}\n{errors}");
}

/// A process that ends when it is dropped.
pub struct Running(Child);

impl Running {
    pub fn start(program: &str, arguments: &str) -> Self {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Self(command.spawn().unwrap())
    }

    pub fn signal(&self, name: &str) {
        assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.0.id())).status().unwrap().success());
    }

    /// The next half second from [`tape`] that starts with sound.
    pub fn next_sound(&mut self) -> Vec<i16> {
        let bytes = std::io::BufReader::new(self.0.stdout.as_mut().unwrap());
        let mut bytes = bytes.bytes().map(Result::unwrap).take(PATIENCE.as_secs() as usize * 32_000);
        let samples = std::iter::from_fn(|| Some(i16::from_le_bytes([bytes.next()?, bytes.next()?])));
        samples.skip_while(|sample| sample.unsigned_abs() < 1000).take(8000).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Starts a server with no devices.
pub fn server() -> Running {
    let folder = PathBuf::from(env::var_os(FOLDER).unwrap());
    let script = folder.join("server.pa");
    let listen = format!("load-module module-native-protocol-unix socket={}/socket auth-anonymous=1", folder.display());
    fs::write(&script, listen).unwrap();
    let server =
        Running::start("pulseaudio", &format!("-n -F {} --exit-idle-time=-1 --use-pid-file=no", script.display()));
    let began = Instant::now();
    while !Command::new("pactl").arg("info").output().unwrap().status.success() {
        assert!(began.elapsed() < PATIENCE, "PulseAudio did not start");
        thread::sleep(Duration::from_millis(20));
    }
    server
}

pub fn pactl(arguments: &str) -> String {
    let output = Command::new("pactl").args(arguments.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "pactl {arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Plugs in a device that is both a speaker and a microphone that hears what is played to it.
/// Returns the command that unplugs it.
pub fn plug(name: &str, format: &str) -> String {
    format!("unload-module {}", pactl(&format!("load-module module-null-sink sink_name={name} norewinds=1 {format}")))
}

/// Sounds a tone into one channel of a device until dropped.
pub fn hum(name: &str, channel: &str, pitch: f64) -> Running {
    let format = format!("--format=float32le --rate=48000 --channels=1 --channel-map={channel} --no-remix");
    let mut player = Running::start("pacat", &format!("-d {name} --raw {format} --latency-msec=300"));
    let second: Vec<u8> = tone(pitch, 48_000, 1.0).samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    let mut input = player.0.stdin.take().unwrap();
    thread::spawn(move || while input.write_all(&second).is_ok() {});
    player
}

/// Records what is played to a device, as 16 kHz mono.
pub fn tape(name: &str) -> Running {
    Running::start(
        "parec",
        &format!("-d {name}.monitor --raw --format=s16le --rate=16000 --channels=1 --latency-msec=30"),
    )
}

pub struct Watched {
    pub device: Device,
    events: Receiver<EndpointEvent>,
    pub microphone: Option<DeviceState>,
    pub speaker: Option<DeviceState>,
}

impl Watched {
    pub fn start(choice: DeviceChoice) -> Self {
        let (sender, events) = mpsc::channel();
        let device = Device::start(choice, Box::new(move |event| drop(sender.send(event))));
        Self { device, events, microphone: None, speaker: None }
    }

    /// Takes events until `done` says so. Frames may come only from a microphone said to be open.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&Self, &EndpointEvent) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while let Some(Ok(event)) =
            deadline.checked_duration_since(Instant::now()).map(|left| self.events.recv_timeout(left))
        {
            match &event {
                EndpointEvent::Microphone(state) => {
                    assert_ne!(self.microphone.replace(state.clone()).as_ref(), Some(state))
                }
                EndpointEvent::Speaker(state) => assert_ne!(self.speaker.replace(state.clone()).as_ref(), Some(state)),
                EndpointEvent::Frame(_) => {
                    assert!(matches!(self.microphone, Some(DeviceState::Ready { .. } | DeviceState::Silent)));
                }
                _ => {}
            }
            if done(self, &event) {
                return;
            }
        }
        panic!("it never happened; the microphone is {:?} and the speaker {:?}", self.microphone, self.speaker);
    }

    /// Waits for the microphone and the speaker to be in the states of these names.
    #[track_caller]
    pub fn until_states(&mut self, microphone: &str, speaker: &str) {
        let is = |state: &Option<DeviceState>, name| {
            state.as_ref().is_some_and(|state| format!("{state:?}").starts_with(name))
        };
        self.until(|seen, _| is(&seen.microphone, microphone) && is(&seen.speaker, speaker));
    }

    /// Waits for half a second of frames that hold this tone at its full level.
    #[track_caller]
    pub fn until_heard(&mut self, pitch: f64) {
        let mut samples = Vec::new();
        self.until(|_, event| {
            if let EndpointEvent::Frame(frame) = event {
                assert!(frame.at <= Instant::now());
                samples.extend(frame.samples);
            }
            samples.len() >= 8000 && crate::signal::is_tone(&std::mem::take(&mut samples), pitch)
        });
    }
}
