package dev.penstock.internal.base.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the name that a user probably meant. */
public final class Suggestions {
    private static final int LONGEST_COMPARED_NAME = 200;

    private Suggestions() {}

    /** A sentence to append to an error that ends without a full stop, or nothing if no name is near. */
    public static String hint(String given, Collection<String> known) {
        if (given.length() > LONGEST_COMPARED_NAME) {
            return "";
        }
        int tolerance = Math.max(1, given.length() / 3);
        return known.stream()
                .filter(name -> Math.abs(name.length() - given.length()) <= tolerance)
                .filter(name -> distance(given, name) <= tolerance)
                .min(Comparator.<String>comparingInt(name -> distance(given, name))
                        .thenComparing(Comparator.naturalOrder()))
                .map(name -> ". Maybe you meant " + name)
                .orElse("");
    }

    /** An error's text without its hint, for a user who may not know the names that it was chosen from. */
    public static String removeFrom(String message) {
        return message.replaceFirst("(?s)\\. Maybe you meant .*?(?= \\(line \\d|\\z)", "");
    }

    /** Edit distance that ignores case and counts two swapped letters as one slip. */
    private static int distance(String given, String known) {
        String left = given.toLowerCase(Locale.ROOT);
        String right = known.toLowerCase(Locale.ROOT);
        int[][] costs = new int[left.length() + 1][right.length() + 1];
        for (int i = 0; i <= left.length(); i++) {
            for (int j = 0; j <= right.length(); j++) {
                if (i == 0 || j == 0) {
                    costs[i][j] = i + j;
                    continue;
                }
                int replaced = costs[i - 1][j - 1] + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
                costs[i][j] = Math.min(replaced, Math.min(costs[i - 1][j], costs[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && left.charAt(i - 1) == right.charAt(j - 2)
                        && left.charAt(i - 2) == right.charAt(j - 1)) {
                    costs[i][j] = Math.min(costs[i][j], costs[i - 2][j - 2] + 1);
                }
            }
        }
        return costs[left.length()][right.length()];
    }
}
