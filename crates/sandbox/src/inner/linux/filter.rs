//! The system calls that a command may not make, and those that the broker makes for it.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::{Internet, attributes};
use crate::Kind;
use crate::channel::checked;

/// For each call, the argument patterns that match it; none means that it always does.
type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// io_uring would get round this filter, and the kernel's keyrings hold the person's secrets.
const NEVER: [i64; 4] = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
/// Without an IPC namespace these reach other programs.
const SYSTEM_V: [i64; 11] = [
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
];
const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;
const SOCKET_TYPE_BITS: u64 = 0xf;
const X32_CALLS: u32 = 0x4000_0000;

pub(super) struct Filters {
    refusing: Vec<BpfProgram>,
    brokering: BpfProgram,
}

impl Filters {
    pub fn new(kind: Kind, internet: Internet) -> Result<Self, BackendError> {
        let always = |calls: &[i64]| calls.iter().map(|&call| (call, Vec::new())).collect::<Rules>();
        let mut refused = always(&NEVER);
        let mut brokered = always(&[libc::SYS_connect, libc::SYS_listen]);
        let mut refusing = Vec::new();
        let mut requests: Vec<u64> = vec![libc::TIOCSTI as _, libc::TIOCLINUX as _];
        if kind == Kind::Landlock {
            refused.extend(always(&SYSTEM_V));
            refused.insert(libc::SYS_prlimit64, vec![rule(&[(0, Ne, 0)])?]);
            requests.extend([libc::FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR]);
            brokered.extend(always(attributes::BROKERED));
            refusing.push(compile(always(attributes::UNSUPPORTED), SeccompAction::Errno(libc::ENOTSUP as u32))?);
        }
        let requests = requests.into_iter().map(|request| rule(&[(1, Eq, request)]));
        refused.insert(libc::SYS_ioctl, requests.collect::<Result<_, _>>()?);
        refused.extend(socket_rules(internet)?);
        refusing.push(compile(refused, SeccompAction::Errno(libc::EPERM as u32))?);
        // seccompiler has no action for notifying, so another is compiled and then exchanged.
        let mut brokering = compile(brokered, SeccompAction::Trace(0))?;
        for step in brokering.iter_mut().filter(|step| step.code == RETURN && step.k == libc::SECCOMP_RET_TRACE) {
            step.k = libc::SECCOMP_RET_USER_NOTIF;
        }
        Ok(Self { refusing, brokering })
    }

    /// Returns the descriptor on which the brokered calls arrive.
    pub fn install(&self) -> io::Result<OwnedFd> {
        for program in &self.refusing {
            seccompiler::apply_filter(program).map_err(|_| io::Error::last_os_error())?;
        }
        let program = libc::sock_fprog { len: self.brokering.len() as u16, filter: self.brokering.as_ptr() as *mut _ };
        let install = |flags: libc::c_ulong| {
            let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
            // SAFETY: the kernel only reads the program, whose steps have the C layout.
            checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
        };
        // From Linux 5.19 a signal need not restart a call that the broker is already making.
        let listener = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
        // SAFETY: the call returned a new descriptor.
        Ok(unsafe { OwnedFd::from_raw_fd(listener as _) })
    }
}

/// Refuses every socket that could send to an address without the `connect` that the broker checks.
fn socket_rules(internet: Internet) -> Result<Rules, BackendError> {
    let other_types = |family: i32, allowed: &[i32]| -> Result<Vec<_>, _> {
        let others = (1..=libc::SOCK_DCCP).chain([10]).filter(|kind| !allowed.contains(kind));
        others.map(|kind| rule(&[(0, Eq, family as u64), (1, MaskedEq(SOCKET_TYPE_BITS), kind as u64)])).collect()
    };
    let pair = other_types(libc::AF_UNIX, &[libc::SOCK_STREAM, libc::SOCK_SEQPACKET])?;
    let mut socket = pair.clone();
    let known = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    socket.push(rule(&known.map(|family| (0, Ne, family as u64)))?);
    socket.push(rule(&[(0, Eq, libc::AF_NETLINK as u64), (2, Ne, libc::NETLINK_ROUTE as u64)])?);
    let mut rules = Rules::new();
    if internet == Internet::Brokered {
        for family in [libc::AF_INET, libc::AF_INET6] {
            socket.extend(other_types(family, &[libc::SOCK_STREAM])?);
            socket.push(rule(&[(0, Eq, family as u64), (2, Ne, 0), (2, Ne, libc::IPPROTO_TCP as u64)])?);
        }
        let fast_open = libc::MSG_FASTOPEN as u64;
        for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
            rules.insert(call, vec![rule(&[(flags, MaskedEq(fast_open), fast_open)])?]);
        }
    }
    rules.extend([(libc::SYS_socket, socket), (libc::SYS_socketpair, pair)]);
    Ok(rules)
}

/// Matches when every `(argument, comparison, value)` does.
fn rule(conditions: &[(u8, SeccompCmpOp, u64)]) -> Result<SeccompRule, BackendError> {
    let conditions = conditions.iter().cloned().map(|(argument, comparison, value)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

fn compile(rules: Rules, action: SeccompAction) -> Result<BpfProgram, BackendError> {
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?;
    // x32 calls pass the check of the architecture under other numbers.
    let mut program = vec![
        sock_filter { code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16, jt: 0, jf: 0, k: 0 },
        sock_filter { code: (libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K) as u16, jt: 0, jf: 1, k: X32_CALLS },
        sock_filter { code: RETURN, jt: 0, jf: 0, k: libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32 },
    ];
    program.extend(BpfProgram::try_from(filter)?);
    Ok(program)
}
