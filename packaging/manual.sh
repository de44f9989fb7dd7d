#!/usr/bin/env bash
# usage: manual.sh PAGE VERSION ORIGIN
# Prints a manual page, made from a program's --help or from the commented configuration file.
set -euo pipefail
readonly page=$1 version=$2 origin=$3

begin() { printf '.TH %s %s "" "Tenon %s"\n.SH NAME\n%s \\- %s\n' "${page^^}" "$1" "$version" "$page" "$2"; }
verbatim() { echo .nf && sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^/\\\&/' && echo .fi; }
item() { printf '.TP\n.B %s\n%s\n' "$1" "$2"; }
see_also() { echo '.SH SEE ALSO' && printf '.BR %s (%s)\n' "$1" "$2"; }

describe_commands() {
  local command
  for command in $("$origin" "$@" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p'); do
    echo ".SS tenon ${*:+$* }$command"
    "$origin" "$@" "$command" --help | verbatim
    describe_commands "$@" "$command"
  done
}

case $page in
  tenon)
    begin 1 'compile compute kernels and run them on any installed backend'
    echo '.SH SYNOPSIS'
    "$origin" --help | tail -n +2 | verbatim
    echo '.SH COMMANDS'
    describe_commands
    echo '.SH ENVIRONMENT'
    item TENON_DEVICE 'The default device.'
    item TENON_CONFIG 'A configuration file that wins over the others.'
    item TENON_CACHE_DIR 'Where compiled kernels are kept.'
    item TENON_PLUGIN_PATH 'More folders to search for plugins.'
    item TENON_LOG 'One of debug, info, warn, error and off.'
    printf '.SH EXIT STATUS\n0 for success, 1 for a failure, 2 for wrong usage.\n'
    see_also tenon.yaml 5
    ;;
  tenon.yaml)
    begin 5 'settings of the Tenon compute runtime'
    echo '.SH DESCRIPTION'
    tail -n +3 "$origin" | verbatim
    see_also tenon 1
    ;;
  tenon-conformance)
    begin 1 'test that a backend plugin keeps the promises of the ABI'
    echo '.SH SYNOPSIS'
    "$origin" --help | verbatim
    see_also tenon 1
    ;;
esac
