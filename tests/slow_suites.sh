# Which slow suites `./dev test` runs again. It is sourced from the top of the source tree.
# shellcheck shell=bash

# CTest's names for them, and the files that they are about. They also run the simulator, but
# quicker suites test that.
declare -rA slow_suites=(
  [page]='analysis/page analysis/brokersim/labels.json sim/http sim/playback sim/ui sim/serve/management sim/serve/server tests/page'
  ['figures|python|report']='analysis/brokersim docs/python.md sim/results tests/analysis'
  [install]='CMakeLists.txt cmake examples pyproject.toml tests/install'
  [manual]='README.md docs scenarios sim/cli sim/terminal tests/library'
  [capture_sources]='sim/capture/sources tests/capture'
  [chaos]='sim/chaos tests/chaos'
  ['same_summary|statistics']='sim/cli/dask.cpp sim/experiment tests/sweep'
)

# without_unchanged_suites BUILD COMMAND...: runs a ctest command, without the slow suites whose
# files are as they were when it last passed.
without_unchanged_suites() {
  local passed=$1/tests-passed suites paths changed unchanged=()
  for suites in "${!slow_suites[@]}"; do
    [[ -e $passed ]] || break
    read -ra paths <<<"${slow_suites[$suites]} tests/program.py"
    changed=$(find "${paths[@]}" \( -name node_modules -o -name __pycache__ \) -prune -o -newer "$passed" -print -quit)
    [[ -n $changed ]] || unchanged+=("$suites")
  done
  suites=$(IFS='|' && echo "${unchanged[*]}")

  # A file that is saved during the run counts as changed.
  touch "$passed.new"
  "${@:2}" ${suites:+--exclude-regex "^($suites)\$"}
  mv "$passed.new" "$passed"
  [[ -z $suites ]] ||
    say "Not run again, since their own files have not changed: ${suites//|/, }. \`./dev test -R .\` runs all."
}
