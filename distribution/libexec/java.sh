# What the launchers of a checkout and of the archive share. It is sourced by bash.
#
# JAVA_HOME chooses the Java runtime. PENSTOCK_JAVA_OPTS adds JVM flags, which win over those below.

fail() {
  echo "penstock: $*" >&2
  exit 1
}

# Sets `java` and `release`.
find_java() {
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  command -v "$java" >/dev/null || fail "Cannot find $java. Install Java 17 or later, or point JAVA_HOME at one"
  release=$("$java" -version 2>&1 </dev/null | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
  ((${release:-0} >= 17)) || fail "$java is not a working Java 17 or later. Point JAVA_HOME at one"
}

# Becomes the JVM. It takes the class path, and then Penstock's arguments.
exec_java() {
  local class_path=$1 flags own_flags i
  shift

  # The JVM flags of each command. Blocks die young, and a bounded young generation keeps the server's memory flat.
  case "${1:-}" in
    server | demo) flags=(-XX:+UseParallelGC -XX:MaxNewSize=384m -XX:NewSize=384m) ;;
    sandbox)       flags=(-XX:+UseG1GC -Xmx1g) ;;
    produce)       flags=(-XX:+UseSerialGC) ;;
    *)             flags=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1) ;;
  esac

  # Arrow reads the addresses of buffers, and DuckDB, SQLite and the shell load native code.
  flags+=(--add-opens=java.base/java.nio=ALL-UNNAMED --enable-native-access=ALL-UNNAMED -Dfile.encoding=UTF-8)
  if ((release >= 22)); then flags+=(-Djdk.console=java.base); fi
  if ((release >= 23)); then flags+=(--sun-misc-unsafe-memory-access=allow); fi

  read -r -d '' -a own_flags <<<"${PENSTOCK_JAVA_OPTS:-}" || true
  # The JVM refuses two collectors, so the user's replaces ours.
  if [[ "${PENSTOCK_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" =~ -XX:\+Use[A-Za-z0-9]+GC([[:space:]]|$) ]]; then
    for i in "${!flags[@]}"; do
      if [[ ${flags[i]} == -XX:+Use*GC ]]; then unset 'flags[i]'; fi
    done
  fi
  # A heap of the user's own size is left for the JVM to divide.
  if [[ "${PENSTOCK_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-}" =~ -Xmx|-XX:MaxRAM ]]; then
    for i in "${!flags[@]}"; do
      if [[ ${flags[i]} == -XX:*NewSize=* ]]; then unset 'flags[i]'; fi
    done
  fi

  # In the C locale, Java turns every non-ASCII character of an argument or a path into a question mark.
  case $(locale charmap 2>/dev/null) in
    ANSI_X3.4-1968 | US-ASCII) export LC_ALL=C.UTF-8 ;;
  esac

  exec "$java" "${flags[@]}" ${own_flags[@]+"${own_flags[@]}"} -cp "$class_path" dev.penstock.server.cli.Main "$@"
}
