# How ./dev finds and installs packages. It is sourced from the top of the source tree.
# shellcheck shell=bash

# Without root, Debian's packages are unpacked here.
readonly unpacked=$PWD/build/packages

say() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf './dev: %s\n' "$1" >&2
  (($# == 1)) || printf '%s\n' "${@:2}" >&2
  exit 1
}

# has_modules PYTHON MODULE...
has_modules() {
  "$1" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' "${@:2}" 2>/dev/null
}

# Prints the first Python that has all the modules; the first on PATH often lacks the system's.
python_with() {
  local python
  while IFS= read -r python; do
    if has_modules "$python" "$@"; then
      echo "$python"
      return
    fi
  done <<<"$([[ ! -d $unpacked ]] || echo /usr/bin/python3; type -aP python3)"
  return 1
}

# has_file PATH, which is below one of the usual prefixes.
has_file() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}:${HOMEBREW_PREFIX:-}"
  for prefix in "${prefixes[@]}"; do
    [[ ! -e $prefix/$1 ]] || return 0
  done
  return 1
}

# Prints the names of those PACKAGE=KIND:SIGN that are absent.
missing_from() {
  local entry python modules=()
  for entry; do
    [[ ${entry#*=} != python:* ]] || modules+=("${entry#*:}")
  done
  # One Python must have them all. If none has, packages are installed for the system's.
  python=$(python_with "${modules[@]}") || python=/usr/bin/python3
  for entry; do
    case ${entry#*=} in
      command:*) command -v "${entry#*:}" ;;
      header:*) has_file "include/${entry#*:}" ;;
      data:*) has_file "share/${entry#*:}" ;;
      python:*) has_modules "$python" "${entry#*:}" ;;
    esac >/dev/null || printf '%s ' "${entry%%=*}"
  done
}

# install_packages "PACKAGE..." [sudo]
install_packages() {
  local packages apt=("${@:2}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  read -ra packages <<<"$1"
  say "Installing $1"
  # One dead source among the user's need not stop the installation.
  "${apt[@]}" update || true
  "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${packages[@]}" >/dev/null
}

# unpack "PACKAGE..." FOLDER: has apt fetch them, and what they need that the system lacks.
unpack() {
  local packages archive state=$PWD/build/apt
  read -ra packages <<<"$1"
  local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state"
    -o Debug::NoLocking=1)
  mkdir -p "$state/lists/partial" "$state/archives/partial" "$2"
  "${apt[@]}" update || true
  "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}"
  for archive in "$state"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$2"
    rm "$archive"
  done
  mend_links "$2"
}

unpack_packages() {
  say "No root: unpacking $1into build/packages"
  unpack "$1" "$unpacked"
  write_environment
  say "To use the program outside ./dev, first run: source build/packages/environment"
}

# A link to a file of another package finds it here or, if it was installed already, in the system.
mend_links() {
  local link target
  find "$1" -xtype l | while IFS= read -r link; do
    target=$(readlink -m "$link")
    for target in "$1$target" "${target#"$1"}"; do
      if [[ -e $target ]]; then ln -sfn "$target" "$link" && break; fi
    done
  done
}

write_environment() {
  local libraries
  libraries=$unpacked/usr/lib/$(c++ -print-multiarch)
  prepend() { printf "export %s=%q\${%s:+:\$%s}\n" "$1" "$2" "$1" "$1"; }
  {
    prepend PATH "$unpacked/usr/bin"
    prepend CMAKE_PREFIX_PATH "$unpacked/usr"
    prepend CPLUS_INCLUDE_PATH "$unpacked/usr/include"
    prepend LIBRARY_PATH "$libraries"
    prepend LD_LIBRARY_PATH "$libraries:${libraries/\/usr\/lib\///lib/}:$libraries/blas:$libraries/lapack:$unpacked/usr/lib"
    prepend PKG_CONFIG_PATH "$libraries/pkgconfig"
    prepend PYTHONPATH "$unpacked/usr/lib/python3/dist-packages"
    # Debian's matplotlib looks for its data beside itself, and else under /usr and /etc.
    if [[ -d $unpacked/usr/share/matplotlib/mpl-data ]]; then
      ln -sfn "$unpacked/usr/share/matplotlib/mpl-data" "$unpacked/usr/lib/python3/dist-packages/matplotlib/"
      printf 'export MATPLOTLIBRC=%q\n' "$unpacked/usr/share/matplotlib/mpl-data"
    fi
  } >"$unpacked/environment"
}

use_unpacked_packages() {
  # shellcheck source=/dev/null
  [[ ! -f $unpacked/environment ]] || source "$unpacked/environment"
}

can_sudo() {
  command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

# need PACKAGE=KIND:SIGN...
need() {
  local missing
  use_unpacked_packages
  missing=$(missing_from "$@")
  [[ -n $missing ]] || return 0

  if [[ ! -f /etc/debian_version ]]; then
    fail "install these packages, here under Debian's names, and run it again:" "  $missing"
  elif ((EUID == 0)); then
    install_packages "$missing"
  elif can_sudo; then
    install_packages "$missing" sudo
  elif command -v c++ >/dev/null && [[ -x /usr/bin/python3 ]]; then
    # A compiler and an interpreter work only where they were meant to be installed.
    unpack_packages "$missing"
    use_unpacked_packages
  fi

  missing=$(missing_from "$@")
  [[ -z $missing ]] || fail "packages are missing. Have an administrator run:" \
    "  apt-get update && apt-get install $missing"
}

# Node.js and npm, which bundle the page. Debian's npm is about 350 packages, which take far longer
# to install than to unpack, so it is only unpacked.
need_node() {
  local folder=$PWD/build/npm
  PATH=$PATH:$folder/bin
  # Debian's Node.js works only where it was meant to be installed.
  if ! command -v node >/dev/null && ((EUID != 0)) && ! can_sudo; then
    say "No root and no Node.js: building without the page. docs/install.md says how to add it."
    return
  fi
  need nodejs=command:node
  ! command -v npm >/dev/null || return 0
  [[ -f /etc/debian_version ]] || need npm=command:npm
  say "Unpacking npm into build/npm"
  unpack npm "$folder"
  mkdir -p "$folder/bin"
  printf '#!/usr/bin/env bash\nNODE_PATH=%q exec node %q "$@"\n' "$folder/usr/share/nodejs:$folder/usr/lib/nodejs" \
    "$folder/usr/share/nodejs/npm/bin/npm-cli.js" >"$folder/bin/npm"
  chmod +x "$folder/bin/npm"
}

# need_from_conda_forge FOLDER PACKAGE=VERSION [ITS PROGRAM], for what Debian lacks.
need_from_conda_forge() {
  [[ ! -x $1/bin/${3:-${2%%=*}} ]] || return 0
  local create=(create -y -q -p "$PWD/$1" -c conda-forge "$2")
  command -v micromamba >/dev/null || fail "$2 comes from conda-forge, and micromamba is not on PATH." \
    "Install micromamba as the Mamba project's manual describes or, if you have conda, run:" \
    "  conda $(printf '%q ' "${create[@]}")"
  say "Installing $2 into $1"
  micromamba "${create[@]}"
}
