# shellcheck shell=bash
# Set-up shared by scripts/run, scripts/test and .ci/run, which source it. It must work in bash 3.2, for macOS.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/clark
venv=$cache/test-venv

# Each need, and the packages that meet it. A dash means that the system does without, or has it built in.
packages='
need             apt                   dnf                      pacman                 brew
compiler         build-essential       gcc,gcc-c++,make         base-devel             -
cmake            cmake                 cmake                    cmake                  cmake
libclang         libclang-dev          clang-devel              clang                  -
pkg-config       pkg-config            pkgconf-pkg-config       pkgconf                pkgconf
alsa-headers     libasound2-dev        alsa-lib-devel           alsa-lib               -
alsa-pulse       libasound2-plugins    alsa-plugins-pulseaudio  alsa-plugins,libpulse  -
espeak-ng        espeak-ng             espeak-ng                espeak-ng              espeak-ng
bwrap            bubblewrap            bubblewrap               bubblewrap             -
git              git                   git                      git                    -
curl             curl,ca-certificates  curl                     curl                   -
pulseaudio       pulseaudio            pulseaudio               pulseaudio             -
pactl            pulseaudio-utils      pulseaudio-utils         libpulse               -
dbus-daemon      dbus-daemon           dbus-daemon              dbus                   -
dbus-monitor     dbus-bin              dbus-tools               dbus                   -
sox              sox                   sox                      sox                    sox
python           python3-venv          python3                  python                 python
chromium         chromium              chromium                 chromium               chromium
npm              nodejs,npm            nodejs,npm               nodejs,npm             node
shellcheck       shellcheck            ShellCheck               shellcheck             shellcheck
'
build_needs='compiler cmake libclang pkg-config alsa-headers alsa-pulse espeak-ng bwrap git'
test_needs="$build_needs pulseaudio pactl dbus-daemon dbus-monitor sox python chromium curl"

say() { printf 'clark: %s\n' "$*" >&2; }
fail() { say "$*" && exit 1; }
have() { command -v "$1" >/dev/null; }

case $(uname -s) in
  Darwin) manager=brew ;;
  Linux)
    if have apt-get; then manager=apt
    elif have dnf; then manager=dnf
    elif have pacman; then manager=pacman
    else manager=none
    fi
    ;;
  *) fail "Clark runs on Linux and macOS. On Windows, use WSL." ;;
esac

# packages_for NEED. With no known manager, the need stands for itself.
packages_for() {
  awk -v need="$1" -v manager="$manager" '
    $1 == "need" { for (i = 2; i <= NF; i++) if ($i == manager) column = i }
    $1 == need && $column != "-" { gsub(",", " ", $column); print column ? $column : need }' <<<"$packages"
}

# is_installed NEED, for the libraries that no command reveals.
is_installed() {
  local package
  for package in $(packages_for "$1"); do
    case $manager in
      apt) [[ $(dpkg-query -W -f '${Status}' "$package") == *'ok installed'* ]] ;;
      dnf) rpm -q "$package" ;;
      pacman) pacman -Q "$package" ;;
      *) true ;; # There is nobody to ask, and the build names a library that it misses.
    esac || return
  done
}

find_python() {
  local python
  for python in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

is_met() {
  case $1 in
    compiler) have cc && have c++ && have make ;;
    libclang) [[ -n ${LIBCLANG_PATH:-} ]] || have clang || is_installed "$1" ;;
    alsa-headers) pkg-config --exists alsa || is_installed "$1" ;;
    alsa-pulse) is_installed "$1" ;;
    python) find_python ;;
    chromium) [[ -n ${CHROMIUM:-} || -d /Applications/Chromium.app ]] || have chromium || have chromium-browser || have google-chrome ;;
    *) have "$1" ;;
  esac >/dev/null 2>&1
}

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    say "There is no sudo here to run: $*"
    return 1
  fi
}

# Nothing is ever removed to make way: pulseaudio would otherwise replace a desktop's PipeWire.
install_packages() {
  case $manager in
    apt)
      as_root apt-get update || say "Going on with the package lists that are here."
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends --no-remove "$@"
      ;;
    dnf) as_root dnf install -y "$@" ;;
    pacman) as_root pacman -S --needed --noconfirm "$@" ;;
    brew)
      have brew || fail "Install Homebrew (https://brew.sh), then run this again."
      brew install "$@"
      ;;
    none) say "None of apt, dnf and pacman is here." && return 1 ;;
  esac
}

# ensure_packages 'NEED...'
ensure_packages() {
  if [[ $manager == brew ]] && ! xcode-select -p >/dev/null 2>&1; then
    xcode-select --install
    fail "Apple's command line tools are missing. Finish the installer that has opened, then run this again."
  fi
  local need package missing=()
  for need in $1; do
    is_met "$need" || for package in $(packages_for "$need"); do missing+=("$package"); done
  done
  ((${#missing[@]})) || return 0
  say "Installing what is missing: ${missing[*]}"
  install_packages "${missing[@]}" || fail "Install these yourself, then run this again: ${missing[*]}"
}

# has_rust VERSION: that version or a later one.
has_rust() {
  have cargo && RUSTUP_AUTO_INSTALL=0 rustc --version 2>/dev/null | awk -v wanted="$1" '
    { split($2, is, "."); split(wanted, least, "."); ok = is[1] * 1000 + is[2] >= least[1] * 1000 + least[2] }
    END { exit !ok }'
}

ensure_rust() {
  local version
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  has_rust "$version" && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  has_rust "$version" && return
  if have rustup; then
    # A toolchain beside the user's default, which stays as it is.
    export RUSTUP_TOOLCHAIN=$version
    has_rust "$version" && return
    say "Installing Rust $version with rustup."
    rustup toolchain install "$version" --profile minimal --no-self-update || true
  else
    ensure_packages curl
    say "Installing Rust with rustup, as $version or later is needed."
    curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path --profile minimal || true
    hash -r
  fi
  has_rust "$version" || fail "Rust $version or later could not be installed. Get it from https://rustup.rs."
}

# fit_cpu CPUINFO. On x86, llama.cpp is built for AVX2 unless told otherwise, and would crash on a CPU without it.
fit_cpu() {
  local pair
  unset SOURCE_DATE_EPOCH # With it set, llama.cpp leaves out all SIMD.
  grep -qs '^flags' "$1" || return 0
  for pair in sse4_2:SSE42 avx:AVX avx2:AVX2 bmi2:BMI2 fma:FMA f16c:F16C; do
    grep -qw "${pair%:*}" "$1" || export "GGML_${pair#*:}=OFF"
  done
}

# prepare_build 'NEED...'
prepare_build() {
  cd "$root" || exit
  ensure_packages "$1"
  ensure_rust
  fit_cpu /proc/cpuinfo
}

# workspace COMMAND [ARGS]. One set of flags for every cargo step, so that each reuses what the others built.
workspace() {
  cargo "$1" --release --locked --workspace --target-dir "$root/target" \
    ${CLARK_FEATURES:+--features "$CLARK_FEATURES"} "${@:2}"
}

ensure_venv() {
  local python wanted=$root/tests/requirements.txt
  if cmp -s "$wanted" "$venv/requirements.txt" && [[ -x $venv/bin/python ]]; then return; fi
  python=$(find_python) || fail "The tests need Python 3.11 or later. Install it, then run this again."
  say "Installing the tests' Python packages in $venv."
  "$python" -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$wanted"
  cp "$wanted" "$venv/requirements.txt"
}

prepare_tests() {
  prepare_build "$test_needs"
  ensure_venv
}
