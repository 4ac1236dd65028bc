# Bash completion for the byname command. It asks the server on the command line for names.
# shellcheck shell=bash

_byname() {
  # COMP_WORDS splits host:port and name=value, so take the words from the line itself.
  local line=${COMP_LINE:0:COMP_POINT} words current="" i
  read -ra words <<<"$line"
  if [[ $line != *[[:space:]] ]]; then
    current=${words[-1]}
    unset 'words[-1]'
  fi

  local program=${words[0]/#\~/$HOME} command=${words[1]:-} positional=() connection=() names=""
  for ((i = 2; i < ${#words[@]}; i++)); do
    case ${words[i]} in
      --token | --ca | --cert | --key | --server-name) connection+=("${words[@]:i++:2}") ;;
      --token=* | --ca=* | --cert=* | --key=* | --server-name=* | --tls) connection+=("${words[i]}") ;;
      -H | --header | --timeout | --wait | --keepalive | -d | --data | --duration | -n | \
        --calls | -c | --in-flight | --out | --check | --go-module) ((i++)) ;;
      -*) ;;
      *) positional+=("${words[i]}") ;;
    esac
  done

  COMPREPLY=()
  if [[ -z $command ]]; then
    names=$(printf '%s\n' list describe call bench schema mcp --help --version)
  elif ((i > ${#words[@]})); then
    # A flag's value, which is most often a file.
    compopt -o default 2>/dev/null
  elif [[ $current == -* ]]; then
    names=$("$program" "$command" --help 2>/dev/null | grep -oE '^ {2,10}(-\w, *)?--[a-z-]+' |
      grep -oE -e '--[a-z-]+')
  elif ((${#positional[@]} == 0)) || [[ $command == schema || $command == mcp ]]; then
    return
  elif ((${#positional[@]} == 1)); then
    names=$("$program" list "${positional[0]}" "${connection[@]}" --names --timeout 2s 2>/dev/null)
  elif [[ $command == call || $command == bench ]] && [[ $current != *=* ]]; then
    names=$("$program" describe "${positional[@]:0:2}" "${connection[@]}" --names --timeout 2s \
      2>/dev/null | sed 's/$/=/')
    compopt -o nospace 2>/dev/null
  fi

  # Not compgen -W, which would expand what the server sent as shell words.
  local name
  while read -r name; do
    if [[ $name =~ ^[[:alnum:]_.=-]+$ && $name == "$current"* ]]; then COMPREPLY+=("$name"); fi
  done <<<"$names"
}

complete -F _byname byname
