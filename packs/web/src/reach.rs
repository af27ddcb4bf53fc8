//! Which addresses may be fetched. Pure.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::Fault;

/// Reads an address as a browser's bar would: with no scheme it is https, or http for a numeric or local host.
pub fn address(given: &str) -> Result<Url, Fault> {
    let given = given.trim();
    let has_scheme = given.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphanumeric));
    if has_scheme {
        return fetchable(Url::parse(given)?);
    }
    let plain = Url::parse(&format!("http://{given}"))?;
    let is_site = matches!(plain.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".local"));
    fetchable(if is_site { Url::parse(&format!("https://{given}"))? } else { plain })
}

pub fn fetchable(url: Url) -> Result<Url, Fault> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Fault::Scheme);
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Fault::Credentials);
    }
    Ok(url)
}

/// Whether the person gave this host with this port, as "localhost:3000" or "localhost port 3000".
pub fn is_named(url: &Url, persons_words: &[&str]) -> bool {
    let names_it = |word: &str| {
        let word = word.trim_end_matches(['.', '!', '?', ':']);
        // Any bare number parses as an IPv4 address, so the host must also be spelled out.
        url.host_str().is_some_and(|host| word.contains(host))
            && address(word).is_ok_and(|said| {
                let is_usual_port = !word.contains(':') && url.port().is_none();
                said.host() == url.host()
                    && (is_usual_port || said.port_or_known_default() == url.port_or_known_default())
            })
    };
    persons_words.iter().any(|sentence| {
        let sentence = sentence.to_lowercase().replace(" on port ", ":").replace(" port ", ":").replace(" cổng ", ":");
        sentence.split(|c: char| c.is_whitespace() || "\"'`“”<>(),;".contains(c)).any(names_it)
    })
}

pub fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carrier NAT (which VPNs use), protocol assignments, benchmarking, multicast and reserved.
    let is_special =
        matches!(address.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
    !(is_special || address.is_loopback() || address.is_private() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        // Teredo tunnels.
        [0x2001, 0, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_open_internet_is_public() {
        let inner = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.7.7 100.64.0.1 224.0.0.1 \
                     255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:c0a8:101::";
        let outer = "172.32.0.1 100.128.0.1 203.0.113.5 2001:db8::1 ::ffff:203.0.113.5 64:ff9b::cb00:7105";
        for (addresses, expected) in [(inner, false), (outer, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn a_host_is_named_only_with_its_port() {
        for (url, words, expected) in [
            ("http://localhost:3000/a", "What is on Localhost:3000?", true),
            ("http://localhost:3000/a", "read localhost port 3000.", true),
            ("http://[::1]:3000/", "read (http://[::1]:3000/b)", true),
            ("http://nas.example/", "look at nas.example, please", true),
            ("http://localhost:300/", "read localhost:3000", false),
            ("http://localhost/", "read localhost:3000", false),
            ("http://localhost:3000/", "read localhost", false),
            ("http://10.0.0.1/", "read 110.0.0.12", false),
            ("http://10.0.0.1/", "read https://example.org/10.0.0.1", false),
            ("http://0.0.0.0/", "count from 0", false),
        ] {
            assert_eq!(is_named(&address(url).unwrap(), &[words]), expected, "{url} in {words}");
        }
    }

    #[test]
    fn an_address_is_http_or_https_without_credentials() {
        assert_eq!(address("example.org/?to=http://a").unwrap().as_str(), "https://example.org/?to=http://a");
        assert_eq!(address("localhost:3000").unwrap().as_str(), "http://localhost:3000/");
        assert_eq!(address("ftp://example.org/"), Err(Fault::Scheme));
        assert_eq!(address("https://ann:secret@example.org/"), Err(Fault::Credentials));
    }
}
