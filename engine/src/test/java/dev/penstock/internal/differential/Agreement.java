package dev.penstock.internal.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Two answers agree if their text is the same. The exceptions are what ClickHouse itself leaves open, and {@link #isNarrowed}. */
final class Agreement {
    /** Their last digits depend on the mathematical library. */
    private static final Pattern TRANSCENDENTAL =
            Pattern.compile("(a?(sin|cos|tan)h?|atan2|exp(2|10)?|log(2|10|1p)?|cbrt|hypot|pow|sigmoid)\\(.*");

    /** Its result for NULL is arbitrary. */
    private static final Pattern ASSUMED = Pattern.compile("assumeNotNull\\((.*)\\)");

    private static final double RELATIVE_ERROR = 1e-14;

    private Agreement() {}

    /**
     * An answer is a type, and then a value for each row.
     *
     * @param penstock answers another expression for the same rows
     */
    static boolean holds(
            String expression, List<String> theirs, List<String> ours, Function<String, List<String>> penstock) {
        Matcher assumed = ASSUMED.matcher(expression);
        return theirs.size() == ours.size()
                && IntStream.range(0, ours.size())
                        // The name that a server gives to UTC comes from its machine.
                        .filter(i -> !theirs.get(i).replace("Etc/UTC", "UTC").equals(ours.get(i)))
                        .allMatch(i -> i == 0
                                ? isNarrowed(theirs.get(i), ours.get(i))
                                : (assumed.matches()
                                        ? penstock.apply(assumed.group(1))
                                                .get(i)
                                                .equals("\\N")
                                        : isAllowed(expression, theirs.get(i), ours.get(i))));
    }

    /** As the manual's list of differences says, a function of a Dynamic gives the one type that all its results have. */
    private static boolean isNarrowed(String theirType, String ourType) {
        return theirType.matches("Dynamic|Variant\\(.*") && ourType.matches("Nullable\\(.*|Dynamic");
    }

    /** The order of a union is not defined. */
    private static boolean isAllowed(String expression, String theirs, String ours) {
        if (TRANSCENDENTAL.matcher(expression).matches()) {
            return areClose(theirs, ours);
        }
        return expression.startsWith("arrayUnion(") && elements(theirs).equals(elements(ours));
    }

    private static boolean areClose(String theirs, String ours) {
        try {
            double expected = Double.parseDouble(theirs);
            return Math.abs(Double.parseDouble(ours) - expected) < RELATIVE_ERROR * Math.abs(expected);
        } catch (NumberFormatException e) {
            return false;
        }
    }

    /** The texts of an array's elements, sorted. */
    private static List<String> elements(String array) {
        List<String> elements = new ArrayList<>();
        int depth = 0;
        int start = 1;
        boolean quoted = false;
        for (int i = 1; i < array.length(); i++) {
            char character = array.charAt(i);
            if (character == '\\') {
                i++;
            } else if (quoted || character == '\'') {
                quoted ^= character == '\'';
            } else if (depth == 0 && (character == ',' || character == ']')) {
                elements.add(array.substring(start, i));
                start = i + 1;
            } else {
                depth += "[({".indexOf(character) >= 0 ? 1 : "])}".indexOf(character) >= 0 ? -1 : 0;
            }
        }
        return elements.stream().sorted().toList();
    }
}
