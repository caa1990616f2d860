# shellcheck shell=bash
# Runs named checks and counts them. A check passes with exit code 0, and is skipped with 77.
# With GPUSHIP_VERBOSE=1, the output of those that pass is shown too.

tally=$(mktemp)
trap 'rm -f "$tally"' EXIT

skip() {
    echo "SKIPPED: $*"
    exit 77
}

# check NAME COMMAND...
check() {
    local name=$1 output code=0 result=passed start=$SECONDS
    shift
    output=$("$@" 2>&1 </dev/null) || code=$?
    case $code in
    0) [[ -n ${GPUSHIP_VERBOSE:-} ]] || output=$(grep -E '^(worst|after|reverb:)|; at most' <<<"$output" || true) ;;
    77) result=skipped output=$(grep SKIPPED <<<"$output" || true) ;;
    *) result=FAILED ;;
    esac
    echo "$result" >>"$tally"
    printf '%-7s %s (%d s)\n%s' "$result" "$name" $((SECONDS - start)) "${output:+$output$'\n'}"
}

# The same in the background, as many at once as half the processors.
start_check() {
    while (($(jobs -rp | wc -l) * 2 >= $(nproc))); do
        wait -n
    done
    check "$@" &
}

finish_checks() { wait; }

# Fails if any check did, or if none passed.
report_checks() {
    local passed failed skipped
    passed=$(grep -c passed "$tally" || true)
    failed=$(grep -c FAILED "$tally" || true)
    skipped=$(grep -c skipped "$tally" || true)
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0 && passed > 0))
}
