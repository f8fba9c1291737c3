# What the launchers of a checkout and of the archive share. It is sourced by bash.
#
# JAVA_HOME chooses the Java runtime. PENSTOCK_JAVA_OPTS adds JVM flags, which win over those below.

fail() {
  echo "penstock: $*" >&2
  exit 1
}

# Sets `java`, `release` and `heap_bytes`, which is what the JVM takes when it is not told.
find_java() {
  local report
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  command -v "$java" >/dev/null || fail "Cannot find $java. Install Java 17 or later, or point JAVA_HOME at one"
  report=$("$java" -XX:+PrintCommandLineFlags -version 2>&1 </dev/null) || true
  release=$(sed -n 's/.* version "\([0-9]*\).*/\1/p' <<<"$report")
  heap_bytes=$(sed -n 's/.*-XX:MaxHeapSize=\([0-9]*\).*/\1/p' <<<"$report" | tail -1)
  ((${release:-0} >= 17)) || fail "$java is not a working Java 17 or later. Point JAVA_HOME at one"
}

# Becomes the JVM. It takes the class path, the file that keeps its classes ready to use, and then Penstock's arguments.
exec_java() {
  local class_path=$1 saved_classes=$2 flags own_flags i
  local given="${PENSTOCK_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}"
  shift 2

  case "${1:-}" in
    server | demo)
      # The heap grows only once collecting takes a fifth of the time.
      flags=(-XX:+UseParallelGC -XX:GCTimeRatio=4)
      # Loading the classes would otherwise take three full collections.
      flags+=(-XX:MetaspaceSize=128m)
      # What runs once a block or a fetch costs more to optimize than to run, so only code that runs for each row is.
      flags+=(-XX:Tier4InvocationThreshold=150000 -XX:Tier4CompileThreshold=400000 -XX:Tier4MinInvocationThreshold=200)
      # Off Linux, DuckDB's threads join the JVM anew for each 2,048 rows of a kernel, and lose the rest of their allocation buffer.
      flags+=(-XX:TLABSize=64k)
      # Nearly all that is made dies young, so a bounded young generation keeps memory flat, and the old one stays within twice
      # what lives in it. With less room to start with, a backlog's blocks force a full collection several times a second.
      # A small heap, or the user's, is the JVM's to divide.
      if ((${heap_bytes:-0} >= 1 << 30)) && [[ ! $given =~ -Xm[xsn]|-XX:(Max|Initial|Min)(RAM|Heap)|NewSize ]]; then
        flags+=(-Xmn192m -Xms448m -XX:MaxHeapFreeRatio=50)
      fi
      # Each of glibc's arenas keeps what it has freed, and by default there are eight for each core.
      export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-$(getconf _NPROCESSORS_ONLN)}
      # Sorting reads all over a block, which huge pages make much cheaper.
      if grep -qs '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled; then flags+=(-XX:+UseTransparentHugePages); fi
      ;;
    sandbox) flags=(-XX:+UseG1GC -Xmx1g) ;;
    produce) flags=(-XX:+UseSerialGC) ;;
    *) flags=(-XX:+UseSerialGC -XX:TieredStopAtLevel=1) ;;
  esac

  # The JVM passes over a file that another Java has written, and its notes on that would mix with a command's results.
  if [[ $* == warm-up ]]; then
    [[ -w $(dirname "$saved_classes") ]] || fail "Cannot write $saved_classes. Run warm-up as the owner of that directory"
    flags+=("-XX:ArchiveClassesAtExit=$saved_classes" '-Xlog:cds*=off')
  elif [[ -f $saved_classes ]]; then
    flags+=("-XX:SharedArchiveFile=$saved_classes" '-Xlog:cds*=off')
  fi

  # Arrow reads the addresses of buffers, and DuckDB, SQLite and the shell load native code.
  flags+=(--add-opens=java.base/java.nio=ALL-UNNAMED --enable-native-access=ALL-UNNAMED -Dfile.encoding=UTF-8)
  if ((release >= 22)); then flags+=(-Djdk.console=java.base); fi
  if ((release >= 23)); then flags+=(--sun-misc-unsafe-memory-access=allow); fi

  read -r -d '' -a own_flags <<<"${PENSTOCK_JAVA_OPTS:-}" || true
  # The JVM refuses two collectors, so the user's replaces ours.
  if [[ $given =~ -XX:\+Use[A-Za-z0-9]+GC([[:space:]]|$) ]]; then
    for i in "${!flags[@]}"; do
      if [[ ${flags[i]} == -XX:+Use*GC ]]; then unset 'flags[i]'; fi
    done
  fi

  # In the C locale, Java turns every non-ASCII character of an argument or a path into a question mark.
  case $(locale charmap 2>/dev/null) in
    ANSI_X3.4-1968 | US-ASCII) export LC_ALL=C.UTF-8 ;;
  esac

  exec "$java" "${flags[@]}" ${own_flags[@]+"${own_flags[@]}"} -cp "$class_path" dev.penstock.server.cli.Main "$@"
}
