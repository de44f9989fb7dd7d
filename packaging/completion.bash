# Completion for tenon(1). Commands and options come from its --help, and devices from its list.
# shellcheck shell=bash
_tenon() {
  local program=$1 current=$2 previous=$3 command=() word choices
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    choices=$("$program" "${command[@]}" --help 2>/dev/null | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p')
    [[ $'\n'$choices$'\n' == *$'\n'$word$'\n'* ]] || break
    command+=("$word")
  done
  if [[ $previous == --device || $previous == --compare ]]; then
    choices=$("$program" devices --json 2>/dev/null | grep -o '"backend": *"[^"]*"' | cut -d '"' -f 4 | sort -u)
  elif [[ $current == -* ]]; then
    choices=$("$program" "${command[@]}" --help 2>/dev/null | grep -o -E '^  (-h,)?--[a-z-]+' | sed 's/^ *\(-h,\)\?//')
  else
    choices=$("$program" "${command[@]}" --help 2>/dev/null | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _tenon tenon
