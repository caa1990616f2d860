#!/usr/bin/env bash
# sign.sh LOG FILE: in place of a signing tool, notes that FILE was given to it.
test -f "$2" && echo "$2" >>"$1"
