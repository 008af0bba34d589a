# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the top of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Requirements are installed without compiling them, so imports must be free to cache bytecode.
unset PYTHONDONTWRITEBYTECODE

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# A script's steps are its functions do_NAME.
require_steps() {
  local name
  for name; do
    declare -F "do_$name" >/dev/null || die "there is no step called '$name'"
  done
}

# Lines of the package lists, less comments and blank lines.
listed_packages() { sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$@"; }

# Prints the listed packages that are not installed, less the optional ones that apt cannot supply.
missing_packages() {
  local name least offered
  listed_packages "$@" | while read -r name least; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$name" 2>&1) == installed* ]]; then
      continue
    fi
    if [[ -n $least ]]; then
      offered=$(LC_ALL=C apt-cache policy "$name" | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
      dpkg --compare-versions "$offered" ge "$least" || continue
    fi
    echo "$name"
  done
}

# Where there is no apt. CMake names any library that is missing.
check_programs() {
  local program missing=()
  for program in cmake ninja "${CXX:-c++}" git python3; do
    have "$program" || missing+=("$program")
  done
  echo "This is not Debian or Ubuntu, so no system package is installed for you." \
    "The counterparts of these are needed: $(listed_packages "$@" | awk 'NF == 1' | xargs)" >&2
  ((${#missing[@]} == 0)) || die "install these programs, and run this again: ${missing[*]}"
}

# Installs what the given package lists name.
install_packages() {
  if ! have apt-get || ! have dpkg-query; then
    check_programs "$@"
    return
  fi
  local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  step "Installing system packages"
  if ((EUID != 0)); then
    have sudo || die "there is no sudo; as root, run: apt-get update && apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  # One broken source need not stop us: the install fails if it matters.
  "${apt[@]}" update || true
  mapfile -t missing < <(missing_packages "$@")
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

pip_install() {
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
    "${@/#/--requirement=}"
}

# Makes .venv, in which `import headrace` and `headrace` are this checkout's, and installs the given
# requirements there.
install_requirements() {
  step "Setting up .venv"
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  pip_install "$@"
  local packages
  packages=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  echo "$PWD/python" >"$packages/headrace.pth"
  ln -sf ../../build/release/headrace .venv/bin/headrace
}

# conda_prefix NAME PACKAGE... installs the newest such packages in build/conda/NAME, and prints that.
conda_prefix() {
  local prefix=$PWD/build/conda/$1
  shift
  have micromamba || die "this needs micromamba, to install compilers from conda-forge"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
    die "micromamba cannot install $*"
  echo "$prefix"
}

# configure PRESET [OPTION...]
configure() { cmake --log-level=NOTICE --preset "$@" >/dev/null; }

# build_release [OPTION...]
# shellcheck disable=SC2120
build_release() {
  step "Building"
  configure release -DHEADRACE_PYTHON=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python" "$@"
  cmake --build --preset release
}
