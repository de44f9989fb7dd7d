# What the shell tests share: a scratch folder, settings that no user's reach, and assertions.
# shellcheck shell=bash
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
unset TENON_PLUGIN_PATH TENON_CONFIG TENON_DEVICE TENON_LOG
export TENON_CACHE_DIR=$scratch/cache XDG_CONFIG_HOME=$scratch/config

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# expect TEXT PATTERN...: each extended regular expression matches a line of the text.
expect() {
  local pattern
  for pattern in "${@:2}"; do grep -q -E -e "$pattern" <<<"$1" || fail "expected '$pattern' in:"$'\n'"$1"; done
}

expect_no() {
  ! grep -i -E -e "$2" <<<"$1" || fail "expected no '$2'"
}

expect_equal() {
  [[ $1 == "$2" ]] || fail "expected:"$'\n'"$2"$'\n'"but got:"$'\n'"$1"
}
