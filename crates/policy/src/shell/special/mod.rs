//! The programs that a row of the table cannot describe.

mod builtin;
mod code;
mod files;
mod git;
mod net;

use clark_protocol::Target;

use super::call::Call;
use super::{Output, Walker};
use crate::deeds::deed;

impl Walker<'_> {
    pub(super) fn special(&mut self, name: &str, call: &Call, input: &Output) -> Output {
        match name {
            "builtin" => return self.builtin(call, input),
            "shell" => return self.subshell(|walker| walker.shell(call, input)),
            "joined" => return self.subshell(|walker| walker.run_text(&Output::of(call.operands.join(" ")))),
            "quoted" => {
                let lines = call.values("-c|--call|--pre|-x|--exec").join("\n");
                return self.subshell(|walker| walker.run_text(&Output::of(lines)));
            }
            "env" => return self.subshell(|walker| walker.env(call, input)),
            "xargs" => return self.xargs(call, input),
            "interpreter" => return self.interpreter(call, input),
            "find" => return self.find(call),
            "fd" => return self.fd(call),
            "list" => return self.listing(call),
            "cat" => return self.cat(call, input),
            "git" => return self.subshell(|walker| walker.git(call, input)),
            "http" => return self.http(call, input),
            "process" => {
                let sought = call.arguments.iter().rfind(|it| !it.starts_with('-') || it.contains(':'));
                return sought.map(|it| Output::of(format!("({})", port_or_name(it)))).unwrap_or_default();
            }
            "tee" => call.operands.iter().for_each(|word| self.fill(word, input)),
            "copy" => self.copy(call),
            "sed" => self.sed(call),
            "awk" => self.awk(call),
            "tar" => self.tar(call),
            "dd" => self.dd(call),
            "push" => self.git_push(call),
            "pull" => self.git_pull(call),
            "remote" => self.git_remote(call),
            "discard" => self.git_discard(call),
            "branches" => self.git_branches(call),
            "untracked" => self.git_clean(call),
            "transfer" => self.transfer(call),
            "connect" => self.connect(call),
            "mail" => self.mail(call, input),
            "sql" => self.sql(call, input),
            "capture" => self.capture(call),
            "kill" => self.kill(call),
            _ => return self.obscure(format!("run {}, whose row in my table is faulty", call.program)),
        }
        Output::default()
    }

    fn capture(&mut self, call: &Call) {
        let sources = [
            ("record", "alsa pulse jack oss openal avfoundation alsasrc pulsesrc autoaudiosrc pipewiresrc"),
            ("screenshot", "x11grab kmsgrab fbdev gdigrab ximagesrc"),
            ("camera", "v4l2 video4linux2 v4l2src"),
        ];
        for (kind, devices) in sources {
            if call.arguments.iter().any(|word| devices.split(' ').any(|device| word == device)) {
                self.add(deed(kind, call.acting_on(&[])));
            }
        }
        if let Some(address) = call.operands.last().filter(|last| last.contains("://")) {
            self.add(deed("upload", Target::Address((*address).into())));
        }
    }

    fn kill(&mut self, call: &Call) {
        let is_own = |it: &&str| it.starts_with('%') || it.chars().all(|letter| letter.is_ascii_uppercase());
        let names: Vec<_> = call.operands.iter().copied().filter(|it| !is_own(it)).map(port_or_name).collect();
        if !names.is_empty() || call.operands.is_empty() {
            self.add(deed("kill", call.acting_on(&names)));
        }
    }
}

/// `:3000` and `3000/tcp` are said as "3000", and `npm run dev` as "npm".
fn port_or_name(word: &str) -> &str {
    let name = word.trim_matches(['(', ')']).rsplit(':').next().unwrap_or(word);
    name.trim_end_matches("/tcp").split(' ').next().unwrap_or(name)
}
