package dev.penstock.internal.format.text;

import com.google.re2j.Pattern;
import dev.penstock.internal.base.type.JsonType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells which paths a JSON type leaves out. It keeps the patterns that it has compiled, and may be shared between threads. */
public final class SkippedPaths {
    private static final int MOST_CACHED_PATTERNS = 1000;

    private final Map<String, Pattern> patterns = new ConcurrentHashMap<>();

    /** For a path that has no declared type. */
    public boolean contains(JsonType type, String path) {
        for (String skipped : type.skippedPaths()) {
            if (path.startsWith(skipped)
                    && (path.length() == skipped.length() || path.charAt(skipped.length()) == '.')) {
                return true;
            }
        }
        for (String pattern : type.skippedPatterns()) {
            if (patterns.size() > MOST_CACHED_PATTERNS) {
                patterns.clear();
            }
            if (patterns.computeIfAbsent(pattern, Pattern::compile)
                    .matcher(path)
                    .find()) {
                return true;
            }
        }
        return false;
    }
}
