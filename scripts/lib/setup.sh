# shellcheck shell=bash
# Sourced by the commands in scripts/ and .ci/. Progress goes to standard error, so results stay clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
preset=${TROTTER_PRESET:-release}

# create_environment FILE FOLDER: makes FOLDER from FILE, unless it was made from the same FILE before.
create_environment() {
  local file=$1 folder=$2 manager
  cmp -s "$file" "$folder/made-from.yml" && return
  if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "trotter needs micromamba (or mamba, or conda) to install its compiler and libraries." >&2
    echo "Get it from https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  fi
  echo "Creating the environment in $folder" >&2
  rm -rf "$folder"
  "$manager" env create --yes --prefix "$folder" --file "$file" >&2
  cp "$file" "$folder/made-from.yml"
}

# Puts the project's tools on PATH and configures the build folder.
enter_environment() {
  create_environment "$root/environment.yml" "$root/build/env"
  TROTTER_ENV=$(cd "$root/build/env" && pwd -P)
  export TROTTER_ENV PATH="$TROTTER_ENV/bin:$PATH" CCACHE_BASEDIR=$root
  local stamp=$root/build/$preset/configured fresh=()
  if [[ ! $stamp -nt $root/CMakePresets.json || ! $stamp -nt $TROTTER_ENV/made-from.yml ]]; then
    # Only new tools and libraries call for a fresh start, which throws the objects away.
    [[ $stamp -nt $TROTTER_ENV/made-from.yml ]] || fresh=(--fresh)
    cmake -S "$root" --preset "$preset" "${fresh[@]}" --log-level=WARNING >&2
    touch "$stamp"
  fi
}

# build TARGET...: builds what is stale, and says nothing when nothing is.
build() {
  local jobs
  jobs=$(getconf _NPROCESSORS_ONLN)
  ninja -C "$root/build/$preset" -j "$jobs" "$@" |
    awk '!/^ninja: (Entering|no work)|Re-checking globbed/ { print; fflush() }' >&2
}
