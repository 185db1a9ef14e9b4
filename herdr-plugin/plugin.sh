#!/bin/sh
# The commands of herdr-plugin.toml. herdr runs them in this folder.

# Debian's package has the name iw-cli, since its iw is a wireless tool.
iw=$(command -v iw-cli || echo iw)

# context NAME prints a text field of the JSON in which herdr says where the user is.
context() {
	printf '%s\n' "$HERDR_PLUGIN_CONTEXT_JSON" | sed -nE 's/.*"'"$1"'":"(([^"\\]|\\.)*)".*/\1/p' | sed -E 's/\\(.)/\1/g'
}

# in_pane COMMAND... runs as if in the user's pane, and keeps an error on the screen.
in_pane() {
	# Without a folder, cd would stay in the plugin's, which may be in iw's own repository.
	folder=$(context focused_pane_cwd)
	cd "${folder:-/}" 2>/dev/null || cd /
	HERDR_ACTIVE_WORKSPACE_ID=$(context workspace_id)
	export HERDR_ACTIVE_WORKSPACE_ID
	"$@" || screen_is_blank || {
		printf '\nPress Enter to close. '
		read -r _
	}
}

# screen_is_blank asks the terminal where its cursor is. Esc in a picker exits with 1, but prints nothing.
screen_is_blank() {
	stty -icanon -echo min 0 time 20
	printf '\033[6n'
	position=$(dd bs=16 count=1 2>/dev/null)
	stty icanon echo
	[ "$position" = "$(printf '\033[1;1R')" ]
}

# start goes to the issue of the link if that has been started. Without a link, iw offers the user's issues.
start() {
	if [ -z "$ISSUE_LINK" ]; then
		"$iw" start
	elif "$iw" path -- "$ISSUE_LINK" >/dev/null 2>&1; then
		"$iw" open -- "$ISSUE_LINK"
	else
		"$iw" start -- "$ISSUE_LINK"
	fi
}

case $1 in
show) exec "$HERDR_BIN_PATH" plugin pane open --plugin "$HERDR_PLUGIN_ID" --entrypoint "$2" --env "ISSUE_LINK=$HERDR_PLUGIN_CLICKED_URL" ;;
dash) in_pane "$iw" dash --all ;;
pick) in_pane "$iw" open --pick --everywhere ;;
start) in_pane start ;;
restore) cd / && exec "$iw" open --all --everywhere ;;
esac
