here=${0%/*}
kept=$here.before-seconder

# The hook that git would run without seconder. It keeps its name, since many go by it.
theirs=$kept/$hook
if [ ! -e "$theirs" ] && [ "${here##*/}" = seconder-hooks ]; then
	path=$(git config --type=path --get-all core.hooksPath | grep -v '/seconder-hooks$' | tail -n 1)
	theirs=${path:-$here/../hooks}/$hook
fi
[ -x "$theirs" ] || theirs=true

# Another hook can be a link to this one.
case ${0##*/} in
"$hook" | "$hook".*) ;;
*) role=forward ;;
esac
[ "$role" != forward ] || exec "$theirs" "$@"

# Each of the two gets all of git's input. The dot keeps the last newline.
input=
if [ "$stdin" = true ]; then
	input=$(cat && echo .) || exit 1
fi
feed() {
	if [ "$stdin" = true ]; then
		printf %s "${input%.}" 2>/dev/null | "$@"
	else
		"$@"
	fi
}

policy_has() { [ -f .seconder.yml ] && grep -Eqs "$@" .seconder.yml; }

# The commit gate is idle if the target still stands where seconder last found it off, and the checkout does not ask for it.
idle() {
	# These hooks may be another clone's, as in a copy of one, so git says which clone this is.
	common=${GIT_DIR:-.git}
	[ ! -f "$common/commondir" ] || common=$common/../..
	[ "$role" = preview ] && [ -f "$common/seconder/commit-gate-idle" ] || return 1
	read -r tip ref <"$common/seconder/commit-gate-idle" || return 1
	if [ -f "$common/$ref" ]; then
		read -r now <"$common/$ref" && [ "$now" = "$tip" ] || return 1
	else
		grep -Fqsx "$tip $ref" "$common/packed-refs" || return 1
	fi
	# No note is written for a checkout that asks, so an older policy needs no search.
	[ "$common/seconder/commit-gate-idle" -nt .seconder.yml ] || ! policy_has -i '^[^#]*commit.*true'
}

ours() {
	! idle || return 0
	for found in "$program" seconder; do
		case $found in
		/*) ;;
		*) found=$(command -v "$found") ;;
		esac
		if [ -f "$found" ] && [ -x "$found" ]; then
			# A remote can be named --help.
			feed "$found" hook "$hook" -- "$@"
			return
		fi
	done
	[ "$role" != preview ] || policy_has '^[^#]*commit: *true' || return 0
	printf '%s\n' "seconder: the $hook hook cannot find $program, nor seconder on PATH" \
		"seconder: hint: install seconder again, then run: seconder init" >&2
	return 1
}

if [ "$role" != note ]; then
	feed "$theirs" "$@" && ours "$@"
else
	ours "$@"
	feed "$theirs" "$@"
fi
status=$?

# Whenever lefthook syncs, it renames seconder's hooks to .old and never runs them. Put them back.
for old in "$here"/*.old; do
	file=${old%.old}
	earlier=$kept/${file##*/}
	if [ -f "$old" ] && grep -q '^# Written by seconder init' "$old" && grep -qs '^call_lefthook' "$file"; then
		mkdir -p "$kept" && mv -f "$file" "$earlier.new" && mv -f "$old" "$file" &&
			{ [ ! -e "$earlier" ] || grep -q '^call_lefthook' "$earlier" || mv "$earlier" "$old"; } &&
			mv -f "$earlier.new" "$earlier"
	fi
done
exit $status
