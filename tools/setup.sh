# Shared by tools/run, tools/test and .ci/run. Everything here talks on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build libboost-dev libboost-test-dev libeigen3-dev libfmt-dev
  libgmp-dev libmpfr-dev libtbb-dev libcli11-dev nlohmann-json3-dev libcsv-dev librandom123-dev
  libutf8proc-dev)

# Installs those of the named Debian packages that are missing. On other systems CMake reports
# what it cannot find.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package; do
    [[ $'\n'$installed == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  {
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}"
  } >&2 </dev/null
}

# Brings the named targets up to date, in silence when they already are.
build() {
  mkdir -p "$root/build"
  (
    flock 9 # two commands started together must not build over each other
    if [[ ! -f $root/build/build.ninja ]]; then
      install_packages "${build_packages[@]}"
      cmake -S "$root" --preset release --log-level=WARNING
    fi
    ninja -C "$root/build" -j "$(nproc)" "$@" |
      sed -u -E '/^ninja: (Entering|no work)|Re-checking globbed/d'
  ) 9>"$root/build/.lock" >&2 </dev/null
}

# Makes build/venv, with what the package's tests need and any further requirements.
make_environment() {
  install_packages python3-dev python3-venv
  [[ -x $root/build/venv/bin/pip ]] || /usr/bin/python3 -m venv "$root/build/venv"
  "$root/build/venv/bin/pip" install --quiet --disable-pip-version-check \
    --requirement "$root/tests/python/requirements.txt" "$@" >&2
}

# Configures a preset with the Python package. No library's flags depend on that, so none is rebuilt.
configure_with_python() {
  cmake -S "$root" --preset "$1" --log-level=WARNING -DRLORACLE_PYTHON=ON \
    -DPython_EXECUTABLE="$root/build/venv/bin/python" >&2
}
