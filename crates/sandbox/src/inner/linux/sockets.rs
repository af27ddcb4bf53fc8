//! Lets a command connect to its own servers and not to the machine's.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::{Mode, OFlags, fstat};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrAny, SocketAddrUnix, SocketFlags, sockopt};

use super::Internet;
use super::broker::{Caller, path_in, path_of};
use crate::channel::checked;

/// How many of the command's latest servers are remembered.
const MOST_SERVERS: usize = 512;

enum Server {
    /// The socket's file, held open so that its inode cannot become another's.
    Unix(OwnedFd),
    Tcp(SocketAddr),
}

pub(super) struct Sockets {
    internet: Internet,
    granted: Vec<Server>,
    own: Mutex<VecDeque<Server>>,
}

impl Sockets {
    pub fn new(internet: Internet, reachable: Vec<SocketAddr>, agent: Option<&Path>) -> Self {
        let agent = agent.and_then(|path| rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok());
        let granted = reachable.into_iter().map(Server::Tcp).chain(agent.map(Server::Unix)).collect();
        Self { internet, granted, own: Mutex::default() }
    }

    pub fn connect(&self, caller: &Caller, [descriptor, pointer, length, ..]: [u64; 6]) -> io::Result<()> {
        let socket = caller.descriptor(descriptor)?;
        let mut storage = [0; size_of::<libc::sockaddr_storage>()];
        let bytes = storage.get_mut(..length as u32 as usize).filter(|bytes| bytes.len() >= 2).ok_or(Errno::INVAL)?;
        caller.read(pointer, bytes)?;
        // SAFETY: the bytes are initialised, hold at least a family, and fit a `sockaddr_storage`.
        let address = unsafe { SocketAddrAny::read(bytes.as_ptr().cast(), bytes.len() as _) };
        if address.address_family() == AddressFamily::UNIX {
            return self.connect_unix(caller, &socket, path_in(&bytes[2..]));
        }
        if self.internet == Internet::Brokered {
            let target = SocketAddr::try_from(address.clone())?;
            let ip = match target.ip().to_canonical() {
                ip if ip.is_unspecified() => loopback_like(ip),
                ip => ip,
            };
            if !ip.is_loopback() {
                return Err(Errno::NETUNREACH.into());
            }
            // The same answer as from a port with no server, which is what a client that awaits its own expects.
            if !self
                .knows(|server| matches!(server, Server::Tcp(known) if *known == SocketAddr::new(ip, target.port())))
            {
                return Err(Errno::CONNREFUSED.into());
            }
        }
        Ok(rustix::net::connect(&socket, &address)?)
    }

    fn connect_unix(&self, caller: &Caller, socket: &OwnedFd, path: &Path) -> io::Result<()> {
        // An abstract name, which has no file by which to tell whose it is.
        if path.as_os_str().is_empty() {
            return Err(Errno::CONNREFUSED.into());
        }
        let file = caller.find(libc::AT_FDCWD, path, OFlags::empty())?;
        let identity = |file: &OwnedFd| fstat(file).map(|stat| (stat.st_dev, stat.st_ino));
        let wanted = identity(&file)?;
        if !self.knows(|server| matches!(server, Server::Unix(known) if identity(known) == Ok(wanted))) {
            return Err(Errno::CONNREFUSED.into());
        }
        Ok(rustix::net::connect(socket, &SocketAddrUnix::new(path_of(&file))?)?)
    }

    pub fn listen(&self, caller: &Caller, [descriptor, backlog, ..]: [u64; 6]) -> io::Result<()> {
        let socket = caller.descriptor(descriptor)?;
        let listen = || rustix::net::listen(&socket, backlog as i32);
        let address = rustix::net::getsockname(&socket)?;
        if address.address_family() == AddressFamily::UNIX {
            let file = unserved_file(caller, &socket, &address.try_into()?);
            listen()?;
            self.remember(file.map(Server::Unix));
        } else if self.internet == Internet::Brokered {
            keep_to_loopback(&socket)?;
            listen()?;
            let bound = SocketAddr::try_from(rustix::net::getsockname(&socket)?)?;
            let mut ips = vec![bound.ip().to_canonical()];
            if ips[0].is_unspecified() {
                ips[0] = loopback_like(ips[0]);
                ips.extend((sockopt::ipv6_v6only(&socket) == Ok(false)).then_some(IpAddr::from(Ipv4Addr::LOCALHOST)));
            }
            self.remember(ips.into_iter().map(|ip| Server::Tcp(SocketAddr::new(ip, bound.port()))));
        } else {
            listen()?;
        }
        Ok(())
    }

    fn own(&self) -> MutexGuard<'_, VecDeque<Server>> {
        self.own.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn knows(&self, is_wanted: impl Fn(&Server) -> bool) -> bool {
        self.granted.iter().chain(self.own().iter()).any(is_wanted)
    }

    fn remember(&self, servers: impl IntoIterator<Item = Server>) {
        let mut own = self.own();
        servers.into_iter().for_each(|server| own.push_front(server));
        own.truncate(MOST_SERVERS);
    }
}

fn loopback_like(ip: IpAddr) -> IpAddr {
    if ip.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// The file of a socket that is about to listen. If a server already answers there, the name has been swapped for
/// one of the machine's since it was bound.
fn unserved_file(caller: &Caller, socket: &OwnedFd, address: &SocketAddrUnix) -> Option<OwnedFd> {
    let file = caller.find(libc::AT_FDCWD, path_in(address.path_bytes()?), OFlags::NOFOLLOW).ok()?;
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let probe = rustix::net::socket_with(AddressFamily::UNIX, sockopt::socket_type(socket).ok()?, flags, None).ok()?;
    (rustix::net::connect(probe, &SocketAddrUnix::new(path_of(&file)).ok()?) == Err(Errno::CONNREFUSED)).then_some(file)
}

/// A server on every address would otherwise take connections from other machines. Only a capability undoes this.
fn keep_to_loopback(socket: &OwnedFd) -> io::Result<()> {
    if sockopt::socket_acceptconn(socket)? {
        return Ok(());
    }
    // SAFETY: the name is as long as stated.
    checked(unsafe {
        libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_BINDTODEVICE, c"lo".as_ptr().cast(), 3)
    })
    .map(drop)
}
