#!/bin/sh
# A hitl/v0 relay that asks at its terminal. Needs openssl, jq, curl and python3. See docs/deciding/relays.md.
set -eu
: "${TOLLGATE_RELAY_SECRET:?Set it to the secret in tollgate.yaml}"
: "${RELAY_IDENTITY:?Set it to the relay identity of the member at this terminal}"

# mac SECONDS FILE
mac() { { printf '%s.' "$1"; cat "$2"; } | openssl dgst -sha256 -hmac "$TOLLGATE_RELAY_SECRET" -r | cut -d' ' -f1; }
digest() { printf %s "$1" | openssl dgst -sha256; }

# The listener calls `relay.sh check SIGNATURE FILE` before it acknowledges a dispatch.
if [ "${1:-}" = check ]; then
  t=${2%%,*} && t=${t#t=}
  case $t in '' | 0* | *[!0-9]* | ?????????????*) exit 1 ;; esac
  age=$(($(date +%s) - t))
  [ "${age#-}" -le 300 ] || exit 1
  # Digests are compared, so that the time taken says nothing about the right signature.
  [ "$(digest "$2")" = "$(digest "t=$t,v1=$(mac "$t" "$3")")" ]
  exit
fi

ask() {
  # Control characters could redraw the terminal.
  jq -r '"\n--- \(.pipeline) / \(.step)\n\(.draft.body)" | gsub("[^\\P{Cc}\n]"; "?")' "$1"
  verbs=$(jq -r '[.actions[].verb] | join(", ")' "$1")
  [ -n "$verbs" ] || return 0
  printf 'Type one of: %s. Anything else leaves it open.\n> ' "$verbs"
  read -r verb text <&3 || verb=
  if ! jq -e --arg verb "$verb" 'any(.actions[]; .verb == $verb)' "$1" >/dev/null; then
    echo 'Left open.'
    return 0
  fi
  jq -c --arg verb "$verb" --arg text "$text" --arg id "$RELAY_IDENTITY" '{
    protocol, approval_id, payload_hash, nonce: .callback.nonce, decision: $verb, adjust_text: $text,
    approver: {id: $id, channel: "shell"}, decided_at: (now | todate)
  }' "$1" >"$inbox/decision"
  t=$(date +%s)
  curl -sS --max-time 30 -w ' (HTTP %{http_code})\n' --data-binary "@$inbox/decision" \
    -H 'Content-Type: application/json' -H 'X-Hitl-Protocol: hitl/v0' \
    -H "X-Draftcat-Signature: t=$t,v1=$(mac "$t" "$inbox/decision")" --url "$(jq -r .callback.url "$1")"
}

inbox=$(mktemp -d)
trap 'rm -rf "$inbox"' EXIT
trap exit INT TERM
exec 3<&0
python3 -u "$(dirname "$0")/listen.py" "${RELAY_HOST:-127.0.0.1}" "${RELAY_PORT:-8787}" "$inbox" sh "$0" check |
  while read -r dispatch; do
    ask "$dispatch" || echo 'That did not reach Tollgate.'
    rm -f "$dispatch"
  done
