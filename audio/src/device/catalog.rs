//! Finding devices, and saying why one cannot be had.

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait};

/// ALSA lists these among its devices, but they lead nowhere or only convert.
const NOT_DEVICES: [&str; 8] = ["null", "lavrate", "samplerate", "speexrate", "speex", "upmix", "vdownmix", "oss"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Microphone,
    Speaker,
}

impl Side {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Microphone => "microphone",
            Self::Speaker => "speaker",
        }
    }

    pub fn explain(self, error: &cpal::Error) -> String {
        let noun = self.noun();
        match error.kind() {
            ErrorKind::DeviceBusy => {
                format!("another program or the sound server holds the {noun}; close it, or use the default {noun}")
            }
            ErrorKind::PermissionDenied => {
                format!("Clark may not use the {noun}; allow it in the privacy settings, or join the audio group")
            }
            ErrorKind::DeviceNotAvailable | ErrorKind::UnsupportedOperation => self.none_found(),
            _ => format!(
                "the {noun} cannot be opened; check that one is plugged in and that the sound server runs ({error})"
            ),
        }
    }

    fn none_found(self) -> String {
        format!("no {} was found; plug one in", self.noun())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceList {
    pub microphones: Vec<String>,
    pub speakers: Vec<String>,
}

/// The names that a [`DeviceChoice`](crate::DeviceChoice) can pick from. No device is opened.
pub fn list_devices() -> DeviceList {
    let names = |side| {
        let mut names: Vec<String> = devices(side).iter().map(name_of).collect();
        names.sort();
        names.dedup();
        names
    };
    DeviceList { microphones: names(Side::Microphone), speakers: names(Side::Speaker) }
}

/// The devices to try, best first. ALSA offers one card in several ways under one name.
pub(super) fn candidates(side: Side, wanted: Option<&str>) -> Result<Vec<cpal::Device>, String> {
    let Some(wanted) = wanted else {
        let default = host().and_then(|host| match side {
            Side::Microphone => host.default_input_device(),
            Side::Speaker => host.default_output_device(),
        });
        return default.map(|device| vec![device]).ok_or_else(|| side.none_found());
    };
    let part = wanted.to_lowercase();
    let mut found = devices(side);
    found.retain(|device| [name_of(device), id_of(device)].iter().any(|name| name.to_lowercase().contains(&part)));
    found.sort_by_cached_key(|device| {
        let (name, id) = (name_of(device).to_lowercase(), id_of(device).to_lowercase());
        // The other ways take the card away from other programs.
        let shared = ["default", "dsnoop", "dmix"].iter().any(|way| id.contains(way));
        (name != part && id != part, !shared)
    });
    if found.is_empty() {
        return Err(format!("no {} has \"{wanted}\" in its name; plug it in, or choose another", side.noun()));
    }
    Ok(found)
}

pub(super) fn name_of(device: &cpal::Device) -> String {
    device.description().map_or_else(|_| id_of(device), |about| about.name().to_owned())
}

fn id_of(device: &cpal::Device) -> String {
    device.id().map(|id| id.id().to_owned()).unwrap_or_default()
}

fn devices(side: Side) -> Vec<cpal::Device> {
    let all = host().and_then(|host| host.devices().ok()).into_iter().flatten();
    all.filter(|device| !NOT_DEVICES.contains(&id_of(device).as_str()))
        .filter(|device| match side {
            Side::Microphone => device.supports_input(),
            Side::Speaker => device.supports_output(),
        })
        .collect()
}

/// `cpal::default_host` would panic on a broken ALSA configuration.
fn host() -> Option<cpal::Host> {
    hush_alsa();
    cpal::available_hosts().into_iter().find_map(|id| cpal::host_from_id(id).ok())
}

/// Keeps ALSA from printing several lines at each failed call on this thread.
pub(super) fn hush_alsa() {
    #[cfg(target_os = "linux")]
    {
        use std::ffi::{c_char, c_int};
        type Text = *const c_char;
        extern "C" fn ignore<Arguments>(_: Text, _: c_int, _: Text, _: c_int, _: Text, _: *mut Arguments) {}
        // SAFETY: this only stores a thread-local pointer to a function that reads none of its arguments.
        unsafe { alsa_sys::snd_lib_error_set_local(Some(ignore)) };
    }
}
