//! Programs that reach the network.

use clark_protocol::{Category, Effect, Target};

use crate::deeds::deed;
use crate::shell::call::Call;
use crate::shell::{Output, PRINTED, Walker, is_unknown, shown};
use crate::words::host;

const PAYING: &[&str] =
    &["stripe.com", "paypal.com", "squareup.com", "coinbase.com", "wise.com", "adyen.com", "momo.vn"];
const MESSAGING: &[&str] =
    &["slack.com", "discord.com", "telegram.org", "twilio.com", "sendgrid.com", "mailgun.net", "ntfy.sh", "resend.com"];
const CURL_BODY: &str = "-d|--data*|-F|--form*|--json|-T|--upload-file";
const WGET_BODY: &str = "--post-data|--post-file|--body-data|--body-file";

impl Walker<'_> {
    pub(in crate::shell) fn fetch(&mut self, address: &str) {
        if let Some(path) = address.strip_prefix("file://") {
            self.read(path);
        } else if is_unknown(&host(address)) || address.split('/').take(3).any(is_unknown) {
            self.obscure("fetch an address that cannot be known beforehand");
        } else if address.contains(PRINTED) {
            self.add(deed("upload", Target::Address(shown(address))));
        } else {
            self.add(Effect::fetch(shown(address)));
        }
    }

    /// curl, wget and HTTPie.
    pub(super) fn http(&mut self, call: &Call, input: &Output) -> Output {
        let mut addresses = [call.operands.clone(), call.values("--url")].concat();
        let mut method = call.values(if call.program == "curl" { "-X|--request" } else { "--method" }).pop();
        let (bodies, mut files) = match call.program {
            "curl" => (call.values(CURL_BODY), call.values("-T|--upload-file")),
            "wget" => (call.values(WGET_BODY), call.values("--post-file|--body-file")),
            _ => {
                method = addresses.first().copied().filter(|it| it.chars().all(|letter| letter.is_ascii_uppercase()));
                addresses.drain(..usize::from(method.is_some()));
                let items = addresses.split_off(addresses.len().min(1));
                (items.into_iter().filter(|it| !it.contains("==")).chain(input.file.as_deref()).collect(), Vec::new())
            }
        };
        if call.has(if call.program == "curl" { "-K|--config" } else { "-i|--input-file" }) {
            self.obscure("fetch addresses that are listed in a file");
        }
        for body in bodies.iter().chain(&call.values("-H|--header")) {
            let value = body.split_once('=').map_or(*body, |(_, value)| value);
            files.extend(value.strip_prefix(['@', '<']).or(body.strip_prefix('@')).and_then(|it| it.split(';').next()));
        }
        files.extend(input.file.as_deref().filter(|_| files.contains(&"-")));
        let is_query = call.program == "curl" && call.has("-G|--get");
        let carries =
            !files.is_empty() || call.arguments.iter().any(|it| it.contains(PRINTED) && !addresses.contains(&&**it));
        let method = method.unwrap_or(if bodies.is_empty() || is_query { "GET" } else { "POST" }).to_uppercase();
        let sends = carries || !["GET", "HEAD", "OPTIONS"].contains(&&*method) || (!bodies.is_empty() && !is_query);
        call.values("-x|--proxy").iter().filter(|_| call.program == "curl").for_each(|proxy| self.fetch(proxy));
        for address in &addresses {
            let host = host(address);
            let is_among = |hosts: &[&str]| hosts.iter().any(|it| host == *it || host.ends_with(&format!(".{it}")));
            let target = if is_unknown(address) { Target::Unknown } else { Target::Address((*address).into()) };
            let effect = match () {
                () if is_query && !sends => Effect::fetch(shown(&format!("{address}?{}", bodies.join("&")))),
                () if !sends || ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].contains(&&*host) => {
                    self.fetch(address);
                    files.iter().for_each(|file| self.read(file));
                    continue;
                }
                () if is_among(PAYING) => deed("pay", call.acting_on(&[])),
                () if is_among(MESSAGING) || address.starts_with("smtp") => deed("send", target),
                () => deed(if method == "DELETE" { "delete-remote" } else { "upload" }, target),
            };
            files.iter().for_each(|file| self.share(file, effect.category));
            self.add(effect);
        }
        let downloaded = Output { is_downloaded: true, ..Output::default() };
        let saved = call.values(if call.program == "wget" { "-O|--output-document" } else { "-o|--output" });
        saved.iter().for_each(|file| self.fill(file, &downloaded));
        if saved.is_empty() && (call.program == "wget" || call.has("-O|--remote-name*")) {
            let folder = call.values("-P|--directory-prefix|--output-dir").pop().unwrap_or(".");
            for name in addresses.iter().filter_map(|it| it.split('?').next()?.rsplit('/').next()) {
                self.fill(&format!("{folder}/{name}"), &downloaded);
            }
        }
        downloaded
    }

    /// scp, rsync and the copy commands of cloud storage.
    pub(super) fn transfer(&mut self, call: &Call) {
        let Some((to, sources)) = call.operands.split_last() else { return };
        let is_remote = |word: &str| word.split('/').next().is_some_and(|start| start.contains(':'));
        let mirrors = call.has("--del*") || (call.program == "rclone" && call.arguments.iter().any(|it| it == "sync"));
        let moves =
            call.has("--remove-source-files") || call.arguments.iter().take(2).any(|it| it == "mv" || it == "move");
        let remote = |word: &str| if is_unknown(word) { Target::Unknown } else { Target::Address(word.into()) };
        for source in sources {
            match (is_remote(source), is_remote(to)) {
                (true, _) => self.fetch(source),
                (false, true) => self.share(source, Category::ExternalWrite),
                (false, false) => self.read(source),
            }
            match (moves, is_remote(source)) {
                (true, true) => self.add(deed("delete-remote", remote(source))),
                (true, false) => self.delete(source),
                (false, _) => {}
            }
        }
        if is_remote(to) || is_unknown(to) {
            self.add(deed("upload", remote(to)));
        } else {
            self.write(to);
        }
        match (mirrors, is_remote(to)) {
            (true, true) => self.add(deed("delete-remote", remote(to))),
            (true, false) => self.delete(&format!("{to}/**")),
            (false, _) => {}
        }
        if ["scp", "rsync"].contains(&call.program) && call.operands.iter().any(|it| is_remote(it)) {
            self.ssh_options(call);
        }
    }

    /// ssh, nc and the like.
    pub(super) fn connect(&mut self, call: &Call) {
        let first = call.operands.first().copied().unwrap_or("this computer");
        let target = if is_unknown(first) { Target::Unknown } else { Target::Address(format!("{}:", host(first))) };
        self.add(deed("connect", target));
        if !["ssh", "sftp", "mosh"].contains(&call.program) {
            if call.has("-e|-c|--exec|--sh-exec")
                || call.arguments.iter().any(|it| it.to_lowercase().starts_with("exec:"))
            {
                self.obscure("hand a program to whoever is at the other end");
            }
            return;
        }
        self.ssh_options(call);
        // The paths of the far machine mean nothing here, but what is done there does.
        let near = std::mem::take(&mut self.script.effects);
        self.subshell(|walker| walker.source(&call.pick("rest").join(" "), &Output::default()));
        let far = std::mem::replace(&mut self.script.effects, near);
        if far.iter().any(|effect| effect.category != Category::Read) {
            self.obscure(format!("change another machine with {}", call.line()));
        }
    }

    fn ssh_options(&mut self, call: &Call) {
        let is_program = |option: &&str| option.to_lowercase().contains("command");
        let is_shell = |shell: &&str| call.program == "rsync" && (!shell.starts_with("ssh") || is_program(shell));
        if call.values("-o").iter().any(is_program) || call.values("-e|--rsh").iter().any(is_shell) || call.has("-F") {
            self.obscure("connect through a program of the command's choosing");
        }
        self.sign_in(".ssh");
    }

    pub(super) fn mail(&mut self, call: &Call, input: &Output) {
        let mut recipients = [call.operands.clone(), call.values("-c|-b|--to|--cc|--bcc")].concat();
        let headers = input.text.as_deref().filter(|_| call.has("-t")).unwrap_or_default().lines();
        let listed = headers
            .filter_map(|line| line.split_once(':'))
            .filter(|it| ["to", "cc", "bcc"].contains(&&*it.0.to_lowercase()));
        recipients.extend(listed.map(|(_, addresses)| addresses));
        if recipients.is_empty() {
            self.add(deed("send", Target::Unknown));
        }
        for address in recipients.iter().flat_map(|list| list.split(',')).map(str::trim) {
            self.add(deed("send", if is_unknown(address) { Target::Unknown } else { Target::Address(address.into()) }));
        }
        for file in call.values("-a|-A|--attach").into_iter().chain(input.file.as_deref()) {
            self.share(file, Category::Communication);
        }
    }
}
