# Runs hook.py, and says once if it cannot. Given "start", it may speak to the person.
told="${CLAUDE_PLUGIN_DATA:-$HOME}/.teamlore-needs-python"
if python3 -S "${0%/*}/hook.py" 2>/dev/null; then
    [ ! -e "$told" ] || rm -f "$told"
elif [ "$1" = start ] && [ ! -e "$told" ]; then
    echo '{"systemMessage": "Teamlore: the plugin needs python3, 3.8 or later. Until it has that, there are no briefings, and what is saved goes to your private namespace, @me."}'
    true 2>/dev/null >"$told"
fi
exit 0
